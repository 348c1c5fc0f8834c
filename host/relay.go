package host

import (
	"bytes"
	"fmt"
	"slices"
	"time"

	"github.com/cepgen/cepgen/runtime"
)

// This file serves programs whose matchers run in other processes than their inputs.

// LateError is how a Matcher refuses an event that no --lateness would have saved.
type LateError struct{ Cause string }

func (e *LateError) Error() string { return "late: " + e.Cause }

// MatcherOptions returns the options that the flags give a matcher.
func (o *Options) MatcherOptions() runtime.Options { return o.matcher }

// Waits reports whether some input can keep an execution waiting: it is live, or a pipe.
func (o *Options) Waits(p *Program, args []string) (bool, error) {
	bindings, err := bind(p, args, o)
	return slices.ContainsFunc(bindings, func(b binding) bool { return b.kind != finiteFile }), err
}

// await is s.next. An Eager execution goes on resting for as long as a pipe keeps it waiting.
func (r *execution) await(s *source) (*chunk, bool) {
	if !r.options.Eager || s.kind != finitePipe || s.in.Size > 0 {
		return s.next()
	}
	arrived := make(chan *chunk, 1)
	go func() {
		if p, more := s.next(); more {
			arrived <- p
		}
		close(arrived)
	}()
	for pause := time.Millisecond; !r.stopped(); pause = min(2*pause, tick) {
		select {
		case p, more := <-arrived:
			return p, more
		case <-time.After(pause):
			r.rest(true)
		}
	}
	return nil, false
}

// DescribeLimit says that a limit has ended a run.
func DescribeLimit(e *runtime.LimitError) string {
	return fmt.Sprintf("%s: the limit of %d %s ended a run, so matches may be missing; %s raises it", e.Queries, e.Limit, e.What, limitFlags[e.Option])
}

// NewOutput returns an Output that keeps the matches of p until it is cleared.
func NewOutput(p *Program) *Output { return &Output{byQuery: make([]int64, len(p.Queries))} }

// ByQuery returns the count of matches for each of Program.Queries. The caller may change it.
func (o *Output) ByQuery() []int64 { return o.byQuery }

// Clear forgets the matches so far.
func (o *Output) Clear() {
	o.buffer, o.matches = o.buffer[:0], 0
	clear(o.byQuery)
}

// Append adds matches that were printed elsewhere.
func (o *Output) Append(lines []byte) {
	o.buffer = append(o.buffer, lines...)
	o.matches += int64(bytes.Count(lines, []byte{'\n'}))
	o.spill()
}
