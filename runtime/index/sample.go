package index

// A long text that shows few literals need not be read whole. If every literal has at least
// stride+3 bytes, each occurrence holds the four bytes at some multiple of stride, and they start
// among its first stride bytes. So only those are looked up, in a filter of all such groups, and the
// automaton runs just around the ones that pass.

const (
	gramSize    = 4
	leastStride = 3
	mostStride  = 16
	filterBits  = 15
	// mostGrams keeps the filter sparse.
	mostGrams = 1 << (filterBits - 4)
	// leastSampled is the length of a text from which sampling pays.
	leastSampled = 256
)

type sampler struct {
	stride, longest int
	filter          [1 << filterBits / 64]uint64
}

// newSampler returns nil if the literals do not suit one.
func newSampler(literals []literal) *sampler {
	stride, longest := mostStride, 0
	for _, l := range literals {
		if l.place != anywhere {
			return nil
		}
		stride, longest = min(stride, len(l.text)-gramSize+1), max(longest, len(l.text))
	}
	if stride = min(stride, mostGrams/max(len(literals), 1)); stride < leastStride {
		return nil
	}
	p := &sampler{stride: stride, longest: longest}
	for _, l := range literals {
		for at := range stride {
			hash := hashGram(l.text[at:])
			p.filter[hash/64] |= 1 << (hash % 64)
		}
	}
	return p
}

// hashGram gives both cases of an ASCII letter the same hash.
func hashGram(t string) uint32 {
	t = t[:gramSize]
	gram := uint32(t[0]) | uint32(t[1])<<8 | uint32(t[2])<<16 | uint32(t[3])<<24
	return (gram | 0x20202020) * 0x9e3779b1 >> (32 - filterBits)
}

// canSample leaves out texts whose bytes recasing may move.
func (a *automaton) canSample(text string) bool {
	return a.sampler != nil && len(text) >= leastSampled && (a.casing == exact || asciiPrefix(text) == len(text))
}

// sample marks the same literals as a scan of the whole text, and runs over no byte twice.
func (a *automaton) sample(s *State, text string) {
	p, state, done := a.sampler, a.root, 0
	for at := 0; at+gramSize <= len(text); at += p.stride {
		if hash := hashGram(text[at:]); p.filter[hash/64]&(1<<(hash%64)) == 0 {
			continue
		}
		if from := at - p.stride + 1; from > done {
			state, done = a.root, from
		}
		to := min(at+p.longest, len(text))
		state, done = a.run(s, state, text[done:to]), to
	}
}
