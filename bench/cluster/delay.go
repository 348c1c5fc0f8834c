package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/cepgen/cepgen/bench/floor"
	"github.com/cepgen/cepgen/bench/suite"
)

func (b *bench) delay() error {
	t := suite.NewTable("From writing an event to an agent's pipe to reading its match from tail, in ms", "setting", "events/s", "matches", "median", "99%", "most")
	for _, s := range []setting{oneServer, threeServers} {
		for _, rate := range []int{1000, 100_000} {
			delays, err := b.timeMatches(s, rate)
			if err != nil {
				return fmt.Errorf("%s at %d events/s: %w", s.name, rate, err)
			}
			slices.Sort(delays)
			at := func(share float64) float64 { return delays[int(share*float64(len(delays)-1))].Seconds() * 1e3 }
			t.Row(s.name, rate, len(delays), at(0.5), at(0.99), at(1))
		}
	}
	t.Print()
	return nil
}

// timeMatches gives each event the time at which it is due as its value, which W1 returns. So an
// event that had to wait for the pipe is not taken for a quick one.
func (b *bench) timeMatches(s setting, rate int) ([]time.Duration, error) {
	const steadyKeys = 100 // so that even a slow rate matches often
	events, want := floor.Stream(int(steadyFor.Seconds()*float64(rate)), steadyKeys), 0
	reference := floor.New(func(int, int64, int64) { want++ })
	for i := range events {
		events[i].Value = int64(i) * int64(time.Second) / int64(rate)
		reference.W1(&events[i])
	}
	d, err := b.deploy(b.w1, s)
	if err != nil {
		return nil, err
	}
	defer d.close()
	in, pipe, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer pipe.Close()
	watch := &stopwatch{start: time.Now().Add(time.Second)} // by when both have connected
	tail, reader := d.Connect(nil, watch, "tail", "--until-drained"), d.Connect(in, nil, agent("--live", "--drain", "--format", "jsonl")...)
	if err := cmp.Or(in.Close(), pace(pipe, events, watch.start), pipe.Close(), reader.Succeed(0), tail.Succeed(0)); err != nil {
		return nil, err
	}
	if len(watch.delays) != want || want == 0 {
		return nil, fmt.Errorf("%d matches, and the floor has %d", len(watch.delays), want)
	}
	return watch.delays, nil
}

func pace(w io.Writer, events []floor.Event, start time.Time) error {
	for lines := []byte{}; len(events) > 0; lines = lines[:0] {
		time.Sleep(time.Until(start.Add(time.Duration(events[0].Value))))
		for now := int64(time.Since(start)); len(events) > 0 && events[0].Value <= now; events = events[1:] {
			lines = appendEvent(lines, events[0])
		}
		if _, err := w.Write(lines); err != nil {
			return err
		}
	}
	return nil
}

// stopwatch takes tail's output.
type stopwatch struct {
	start  time.Time
	rest   []byte
	delays []time.Duration
}

func (s *stopwatch) Write(text []byte) (int, error) {
	now := time.Since(s.start)
	s.rest = append(s.rest, text...)
	for {
		line, rest, whole := bytes.Cut(s.rest, []byte("}}\n"))
		if !whole {
			return len(text), nil
		}
		_, digits, _ := bytes.Cut(line, []byte(`"y":`))
		due, err := strconv.ParseInt(string(digits), 10, 64)
		if err != nil {
			return 0, errors.New("a match has no y")
		}
		s.rest, s.delays = rest, append(s.delays, now-time.Duration(due))
	}
}
