package merge

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cepgen/cepgen/host/lane"
	"github.com/cepgen/cepgen/host/state"
	"github.com/cepgen/cepgen/runtime/decode"
)

// heldChunk is a chunk that waits for sorting.
type heldChunk struct {
	lane  *lane.Lane
	chunk *lane.Chunk
}

// heldEvent is an entry of a heldChunk. Events that came later have a later chunk or entry.
type heldEvent struct {
	time         int64
	chunk, entry int32
}

// sortedStride is how many sorted events are pushed between two looks at the output and at signals.
const sortedStride = 1 << 13

// Sort is a sort that is under way. A run that resumes it reads the same input, and sorts again.
type Sort struct {
	MaxHeld int
	Pushed  state.Mark
	Held    bool // all input has been read, and its bad records reported
}

// pushSorted reads all lanes to their ends, and then pushes their events in order of time.
func (m *Merge) pushSorted() error {
	m.Lanes.Pin(true)
	chunks, events, err := m.holdAll()
	if err != nil || m.Stopped() {
		return err
	}
	slices.SortFunc(events, func(a, b heldEvent) int {
		if a.time != b.time {
			return cmp.Compare(a.time, b.time)
		}
		return cmp.Or(cmp.Compare(a.chunk, b.chunk), cmp.Compare(a.entry, b.entry))
	})
	m.Sort.Held = true
	for seen, until := (state.Mark{}), m.Sort.Pushed; len(events) > 0 && until.Count > 0; events = events[1:] {
		if seen.Add(events[0].time, false); seen.At > until.At || seen.At == until.At && seen.Count > until.Count {
			break
		}
	}
	for stride := range slices.Chunk(events, sortedStride) {
		for _, e := range stride {
			p := chunks[e.chunk]
			m.Driver.Push(p.lane, p.chunk, p.chunk.Batch.Entries[e.entry:e.entry+1])
			m.Sort.Pushed.Add(e.time, false)
		}
		if m.Rest(false); m.Stopped() {
			return nil
		}
	}
	m.Sort = nil
	m.Lanes.Pin(false)
	return nil
}

func (m *Merge) holdAll() (chunks []heldChunk, events []heldEvent, err error) {
	reported := m.Sort.Held // by the run that this one resumes
	for _, l := range m.Lanes.Lanes {
		for m.fetch(l) {
			p, before := l.Chunk, len(events)
			for i := len(p.Batch.Entries) - len(l.Rest); i < len(p.Batch.Entries); i++ {
				if e := &p.Batch.Entries[i]; e.Type != decode.Rejected {
					events = append(events, heldEvent{e.Time, int32(len(chunks)), int32(i)})
				} else if !reported {
					m.Driver.Push(l, p, p.Batch.Entries[i:i+1])
				}
			}
			l.Keep(!reported)
			m.Rest(false)
			switch limit := m.Sort.MaxHeld; {
			case len(events) > limit:
				return nil, nil, fmt.Errorf("--sort: the input is past the limit of %d held events; --max-held raises it, and --lateness holds fewer", limit)
			case len(events) == before:
				l.Recycle(p)
			default:
				chunks = append(chunks, heldChunk{l, p})
			}
		}
	}
	return chunks, events, nil
}
