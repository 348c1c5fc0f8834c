package suite

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"log"
	"runtime"

	"github.com/cepgen/cepgen/bench/floor"
	"github.com/cepgen/cepgen/host/input"
	"github.com/cepgen/cepgen/runtime/decode"
	"github.com/cepgen/cepgen/runtime/scan"
)

func fromBytes(m matchers) { raceTexts(m, "From bytes", texts, config.events/10) }

func fromNested(m matchers) {
	raceTexts(m, "From nested records of one structure", nestedTexts, config.events/20)
	var varied []text
	for _, t := range nestedTexts {
		varied = append(varied, t.varied())
	}
	raceTexts(m, "From nested records of a hundred structures", varied, config.events/20)
}

// raceTexts races the whole way from bytes to matches against the standard library's reading alone.
func raceTexts(m matchers, title string, texts []text, events int) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	stream := standard(events).named(func(key int64) string { return fmt.Sprint("user-", key) })
	t := NewTable(title+" to W1's matches on one core, beside the standard library only reading them",
		"format", "records", "bytes each", "ns/event", "MB/s", "allocations/event", "rival", "rival's ns/event", "speed / rival's")
	for _, text := range texts {
		written := writeParts(stream, text.write)
		ours := written.reader(func(sink *Sink) func([]byte) error { return m[text.matcher](sink).read })
		entrants := []*entrant{ours}
		rivals := text.rivals()
		for _, r := range rivals {
			entrants = append(entrants, written.reader(func(*Sink) func([]byte) error { return r.read }))
		}
		race(entrants...)
		pushed := &entrant{start: m[text.matcher], stream: stream}
		if pushed.lap(); pushed.sink != ours.sink {
			log.Fatalf("%s as %s: the matches differ: %+v from bytes, %+v from events", text.matcher, text.format, ours.sink, pushed.sink)
		}
		size := float64(len(text.write(stream))) / float64(len(stream.Events))
		for i, r := range rivals {
			rival := entrants[i+1]
			t.Row(text.format, text.matcher, size, ours.time(), 1000*size/ours.time(), fmt.Sprintf("%.3f", ours.allocs), r.name, rival.time(), rival.over(ours))
		}
	}
	t.Print()
}

// writtenStream is a stream with the text of the two parts that lap feeds, by their first events.
type writtenStream struct {
	stream Stream
	parts  map[*floor.Event][]byte
}

func writeParts(s Stream, write func(Stream) []byte) writtenStream {
	total := len(s.Events)
	warm, timed := s.Slice(0, total/4), s.Slice(total/4, total)
	return writtenStream{s, map[*floor.Event][]byte{&warm.Events[0]: write(warm), &timed.Events[0]: write(timed)}}
}

// reader returns an entrant that is fed the text.
func (w writtenStream) reader(start func(*Sink) func([]byte) error) *entrant {
	return &entrant{stream: w.stream, start: func(sink *Sink) Engine {
		read := start(sink)
		return Engine{Feed: func(s Stream) error { return read(w.parts[&s.Events[0]]) }}
	}}
}

// read takes the steps that cepgen run does with one worker, from detecting the format on.
func (e Engine) read(data []byte) error {
	d := e.NewDecoder("")
	in, err := input.New("text", bytes.NewReader(data), input.Options{Fields: d.Fields()})
	if err != nil {
		return err
	}
	d.Configure(in.Config)
	batch := new(decode.Batch)
	if !in.Splittable() {
		return d.Stream(in, in.Start, batch, e.pushAll)
	}
	for block := new(input.Block); err == nil; {
		if err = in.NextBlock(block); err == nil {
			d.Decode(block.Data, block.At, batch)
			_, err = e.pushAll(batch)
		}
	}
	return unlessEOF(err)
}

func (e Engine) pushAll(b *decode.Batch) (*decode.Batch, error) {
	for i := range b.Entries {
		if entry := &b.Entries[i]; entry.Type == decode.Rejected {
			return nil, b.Cause(entry)
		} else if err := e.PushEntry(b, entry); err != nil {
			return nil, err
		}
	}
	b.Reset()
	return b, nil
}

// rival is a reader of the standard library.
type rival struct {
	name string
	read func([]byte) error
}

func (t text) rivals() []rival {
	switch t.format {
	case scan.FormatXML:
		return []rival{{"xml.Decoder.Token", readTokens}}
	case scan.FormatCSV:
		return []rival{
			{"csv.Reader, and parsing the fields", func(data []byte) error { return readRows(data, false, t.parse) }},
			{"csv.Reader alone", func(data []byte) error { return readRows(data, false, nil) }},
			{"csv.Reader alone, with ReuseRecord", func(data []byte) error { return readRows(data, true, nil) }},
		}
	}
	return []rival{{"json.Decoder, into one struct", t.readObjects}}
}

func (t text) readObjects(data []byte) (err error) {
	for d, target := json.NewDecoder(bytes.NewReader(data)), t.target(); err == nil; {
		err = d.Decode(target)
	}
	return unlessEOF(err)
}

func readTokens(data []byte) (err error) {
	for d := xml.NewDecoder(bytes.NewReader(data)); err == nil; {
		_, err = d.Token()
	}
	return unlessEOF(err)
}

func readRows(data []byte, reuse bool, parse func(row []string) error) error {
	r := csv.NewReader(bytes.NewReader(data))
	r.ReuseRecord = reuse
	_, err := r.Read() // the header
	for err == nil {
		var row []string
		if row, err = r.Read(); err == nil && parse != nil {
			err = parse(row)
		}
	}
	return unlessEOF(err)
}

func unlessEOF(err error) error {
	if err == io.EOF {
		return nil
	}
	return err
}
