package index

// Most fields of real logs repeat a few values, such as a program's path or its hashes, and to hash
// and compare a text is several times as fast as to scan it. So the marks that a scan made are kept
// with a copy of its text. A text is kept only when it comes a second time, so those that never repeat
// cost one hash and evict nothing. When the space is full it is emptied.

import (
	"hash/maphash"
	"math/bits"
)

const (
	recentPerLiteral = 32 // bytes of text
	leastRecentBytes = 8 << 10
	mostRecentBytes  = 256 << 10
	bytesPerScan     = 32
	bytesPerMark     = 8
	// No text takes more than this part of the space, and as much is left free for its marks.
	largestShare = 16
)

type recentScans struct {
	seed    maphash.Seed
	seen    []uint32     // the hashes of texts that came once
	scans   []recentScan // a hash table with linear probing
	kept    int
	texts   []byte
	marks   []mark
	keeping bool // the marks of the scan under way are being added
}

type recentScan struct {
	hash        uint32 // odd, or 0 in a free slot
	subject     int32
	text, marks span
}

func newRecentScans(literals int) recentScans {
	bytes := min(max(literals*recentPerLiteral, leastRecentBytes), mostRecentBytes)
	slots := 1 << bits.Len(uint(bytes/bytesPerScan-1))
	return recentScans{
		seed: maphash.MakeSeed(), seen: make([]uint32, slots), scans: make([]recentScan, slots),
		texts: make([]byte, 0, bytes), marks: make([]mark, 0, bytes/bytesPerMark),
	}
}

// scanOrRecall marks the atoms that hold for a subject's text.
func (s *State) scanOrRecall(subject int32, text string) {
	r, lookups := &s.recent, &s.tables.subjects[subject]
	if len(lookups.automata) == 0 || len(text) > cap(r.texts)/largestShare {
		s.scan(lookups, text)
		return
	}
	wide := maphash.String(r.seed, text) + uint64(subject)*0x9e3779b97f4a7c15
	hash, slot := uint32(wide)|1, int(wide>>32)&(len(r.scans)-1)
	at := slot
	for ; r.scans[at].hash != 0; at = (at + 1) & (len(r.scans) - 1) {
		if known := &r.scans[at]; known.hash == hash && known.subject == subject && string(r.texts[known.text.from:known.text.to]) == text {
			s.markAtoms(r.marks[known.marks.from:known.marks.to])
			return
		}
	}
	if r.seen[slot] != hash {
		r.seen[slot] = hash
		s.scan(lookups, text)
		return
	}
	if !r.hasRoom(text) {
		r.texts, r.marks, r.kept, at = r.texts[:0], r.marks[:0], 0, slot
		clear(r.scans)
	}
	firstMark := len(r.marks)
	r.keeping = true
	if s.scan(lookups, text); !r.keeping {
		r.marks = r.marks[:firstMark]
		return
	}
	r.keeping, r.texts = false, append(r.texts, text...)
	r.kept++
	r.scans[at] = recentScan{hash, subject, span{int32(len(r.texts) - len(text)), int32(len(r.texts))}, span{int32(firstMark), int32(len(r.marks))}}
}

func (r *recentScans) hasRoom(text string) bool {
	return 2*r.kept < len(r.scans) && len(r.texts)+len(text) <= cap(r.texts) && cap(r.marks)-len(r.marks) >= cap(r.marks)/largestShare
}

// keep adds to the marks of the scan under way, or gives it up if they do not fit.
func (r *recentScans) keep(marks []mark) {
	if r.keeping = len(r.marks)+len(marks) <= cap(r.marks); r.keeping {
		r.marks = append(r.marks, marks...)
	}
}
