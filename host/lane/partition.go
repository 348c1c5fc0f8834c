package lane

// A partition's records are gathered in one chunk, each with a line end after it, and an entry's Line is the
// offset of its record. Each is a text of its own, in any format. But nearly always each is one line of JSON,
// and then those with consecutive offsets are decoded together, as fast as a file's lines. That waits until the
// merge takes the chunk, since events that many partitions had queued would have left the processor's cache.

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"hash/crc64"
	"io"
	"slices"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/cepgen/cepgen/host/input"
	"github.com/cepgen/cepgen/host/live"
	"github.com/cepgen/cepgen/host/state"
	"github.com/cepgen/cepgen/runtime/decode"
	"github.com/cepgen/cepgen/runtime/scan"
)

// largeBatch is largeChunk for a partition, of which there may be many.
const largeBatch = 64 << 10

// partition is the live.Partition of a feed.
type partition struct {
	*feed
	through atomic.Pointer[time.Time]
	chunk   *Chunk // under way, or nil
	opened  bool

	// The rest belongs to the merge.
	seed    uint64       // of its record numbers
	storage decode.Batch // that of the chunk which was released last
}

// batch is what a partition's chunk has besides its text.
type batch struct {
	topic   string
	records []record
	written time.Time
	saved   func()
}

type record struct {
	offset int64
	end    int // in the text, after its line end
}

func (b *batch) start(index int) int {
	if index == 0 {
		return 0
	}
	return b.records[index-1].end
}

func (b *batch) record(text []byte, offset int64) []byte {
	index, _ := slices.BinarySearchFunc(b.records, offset, func(r record, offset int64) int { return cmp.Compare(r.offset, offset) })
	return text[b.start(index):b.records[index].end]
}

// Partition is live.Receiver's.
func (f *feed) Partition(name string, run func(live.Partition) error) {
	f.branch(name, func(own *feed) {
		p := &partition{feed: own, seed: crc64.Checksum([]byte(f.lane.Address.Path+" "+name), crc64.MakeTable(crc64.ISO))}
		p.through.Store(new(time.Time))
		own.lane.Name, own.partition, own.decoder = f.lane.Name+" "+name, p, own.lane.newDecoder()
		own.run = func(live.Receiver) error { return run(p) }
		own.Up() // the source speaks for the connection
	})
}

// Locate names the record of an entry's Line.
func (l *Lane) Locate(line int) string {
	if l.feed != nil && l.feed.partition != nil {
		return fmt.Sprintf("%s offset %d", l.Name, line)
	}
	return fmt.Sprintf("%s:%d", l.Name, line)
}

// followBrokers gives the places of a topic to the input that now reaches it through other brokers.
func (s *Set) followBrokers(saved []state.Input) []state.Input {
	saved = slices.Clone(saved)
	isOf := func(l *Lane, in *state.Input) bool { return in.Name == l.Input && l.hasKey(in) }
	for _, l := range s.Lanes {
		at := slices.IndexFunc(saved, func(in state.Input) bool {
			return l.Address != nil && in.Name == l.Input && l.Address.HadKey(in.Key) && !slices.ContainsFunc(s.Lanes, func(l *Lane) bool { return isOf(l, &in) })
		})
		if at < 0 || slices.ContainsFunc(saved, func(in state.Input) bool { return isOf(l, &in) }) {
			continue
		}
		for i, old := 0, saved[at].Key; i < len(saved); i++ {
			if saved[i].Name == l.Input && saved[i].Key == old {
				saved[i].Key = l.Key()
			}
		}
	}
	return saved
}

func (p *partition) CaughtUp(before time.Time) { p.through.Store(&before) }

func (p *partition) underWay() *Chunk {
	if p.chunk == nil {
		p.chunk = p.lane.spare.take()
		p.chunk.batch, p.chunk.records.records = &p.chunk.records, p.chunk.records.records[:0]
	}
	return p.chunk
}

func (p *partition) Add(offset int64, data []byte) {
	c := p.underWay()
	c.block.Data = append(append(c.block.Data, data...), '\n')
	c.batch.records = append(c.batch.records, record{offset, len(c.block.Data)})
}

func (p *partition) Send(b live.Batch) error {
	c := p.underWay()
	p.chunk, c.cursor, c.batch.topic, c.batch.written, c.batch.saved = nil, b.Cursor, b.Topic, b.Written, b.Saved
	if b.Rewinds {
		c.opens = new(state.Place)
	} else if !p.opened {
		c.opens = &p.resume
	}
	if p.opened = true; c.opens != nil { // or a kill would lose the place from which losses are counted
		c.receipt, c.closes, c.isMessage = p.newReceipt(func(live.Tally) {}, nil), true, true
	}
	size := 0
	if len(c.block.Data) > largeBatch {
		size = largeChunk + 1
	}
	defer p.expectMore(b.More, morePause)
	return p.send(c, size)
}

// reclaim takes the storage of a chunk's events, which have been matched.
func (p *partition) reclaim(c *Chunk) {
	if !c.large {
		p.storage, c.Batch = c.Batch, decode.Batch{}
		p.storage.Reset()
	}
}

func (p *partition) decodeBatch(c *Chunk) {
	c.Batch, p.storage = p.storage, decode.Batch{}
	text, records := c.block.Data, c.batch.records
	together := p.areJSONLines(text, c.batch)
	for first, last := 0, 0; first < len(records); first = last + 1 {
		joins := together && records[first].offset > 0 // lines count from 1
		for last = first; joins && last+1 < len(records) && records[last+1].offset == records[last].offset+1; {
			last++
		}
		offset, some := records[first].offset, text[c.batch.start(first):records[last].end]
		const goldenSection = 0x9e3779b97f4a7c15 // as in decode.NewNumbers, but the same each time that the record is read
		p.decoder.SetOrigin(decode.Origin{Name: c.batch.topic, Numbers: int64((p.seed + uint64(offset)*goldenSection) >> 1)})
		var err error
		if joins {
			err = p.decodeText(c, some, p.plainly(scan.FormatJSONLines), scan.Position{Line: int(offset)})
		} else {
			err = p.decodeRecord(c, some[:len(some)-1], offset)
		}
		if err != nil {
			c.Batch.Reject(int(offset), 0, err)
		}
	}
	c.memory = p.memory
}

// areJSONLines reports whether each record is an object on one line, which input.Obvious would take for JSON.
func (p *partition) areJSONLines(text []byte, b *batch) bool {
	o := &p.lane.options
	isJSON := o.Format == scan.Detect && !o.Lines || o.Format == scan.FormatJSON || o.Format == scan.FormatJSONLines
	if !isJSON || o.Encoding != "" || p.lane.asksNumber {
		return false
	}
	start, most := 0, o.Limits.RecordSize()
	for _, r := range b.records {
		if text[start] != '{' || r.end-start > most {
			return false
		}
		start = r.end
	}
	return bytes.Count(text, []byte{'\n'}) == len(b.records) && bytes.IndexByte(text, '\r') < 0 && bytes.IndexByte(text, 0) < 0 && utf8.Valid(text)
}

func (p *partition) plainly(format scan.Format) scan.Config {
	return scan.Config{Format: format, Values: p.lane.options.Values, Limits: p.lane.options.Limits}
}

func (p *partition) decodeRecord(c *Chunk, text []byte, offset int64) (err error) {
	format, obvious := input.Obvious(text, p.lane.options)
	config, at := p.plainly(format), scan.Position{Line: 1}
	if !obvious {
		if text, config, at, err = p.unpack(text); err != nil {
			return err
		}
	}
	before := len(c.Batch.Entries)
	err = p.decodeText(c, text, config, at)
	for i := before; i < len(c.Batch.Entries); i++ {
		c.Batch.Entries[i].Line = int(offset)
	}
	return err
}

// unpack detects the compression, the encoding and the format of a record, and returns its text.
func (p *partition) unpack(data []byte) (text []byte, config scan.Config, at scan.Position, err error) {
	options := p.lane.options
	options.Live = true
	in, err := input.New(p.lane.Name, bytes.NewReader(data), options)
	if err != nil {
		return nil, config, at, errors.Unwrap(err) // without the name
	}
	p.note(in)
	most := options.Limits.RecordSize()
	if text, err = io.ReadAll(io.LimitReader(in, int64(most)+1)); len(text) > most {
		err = fmt.Errorf("the record is past the limit of %d bytes; --max-record-size raises it", most)
	}
	return text, in.Config, in.Start, err
}

func (p *partition) decodeText(c *Chunk, text []byte, config scan.Config, at scan.Position) error {
	p.decoder.Configure(config)
	p.decoder.Recall(p.memory)
	err := p.decoder.Decode(text, at, &c.Batch)
	p.memory = p.decoder.Memory()
	p.memory.Header = "" // the next text has its own
	return err
}
