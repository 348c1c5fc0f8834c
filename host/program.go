package host

import (
	"github.com/cepgen/cepgen/host/match"
	"github.com/cepgen/cepgen/host/sink"
	"github.com/cepgen/cepgen/host/source"
	"github.com/cepgen/cepgen/host/summary"
	"github.com/cepgen/cepgen/runtime"
	"github.com/cepgen/cepgen/runtime/decode"
	"github.com/cepgen/cepgen/runtime/sets"
)

// Program is the generated part of a program.
type Program struct {
	Inputs  []Input
	Queries []string // those that print their matches
	Sets    []*sets.Declared
	// NewDecoder returns a decoder for the named input, or for the EVENT declarations if the name
	// is empty. It returns nil if the program reads no such input.
	NewDecoder func(input string) *decode.Decoder
	// NewMatcher returns a matcher whose handlers print to out.
	NewMatcher func(o runtime.Options, out *Output) Matcher
	// ShardFrom is the least number of workers at which sharding pays, if the keys allow it. It is 0
	// unless every match is reported by the Push of its last event.
	ShardFrom int
	// NewReporter serves --report. It is nil in a program that was built without it.
	NewReporter func(runtime.Options) Reporter
	// LogSources are those of its Sigma rules, and Refused counts the rules that were not translated.
	LogSources []LogSource
	Refused    int
	// AtEnd, if set, is called after the last match and before the summary.
	AtEnd func()
}

// Generated code finds all that it needs in this package, since each further import would take a name
// from the user's.
type (
	Input     = source.Declared
	Matcher   = match.Matcher
	Reporter  = match.Reporter
	Output    = sink.Output
	Printers  = sink.Printers
	Printer   = sink.Printer
	LogSource = summary.LogSource
	Form      = sink.Form
)

// withParams returns a program all of whose matchers start with these values of --param.
func (p *Program) withParams(params []string) (*Program, error) {
	if len(params) == 0 {
		return p, nil
	}
	changed := *p
	changed.NewMatcher = func(o runtime.Options, out *Output) Matcher {
		m := p.NewMatcher(o, out)
		_ = match.SetParams(m, params) // they have passed on another
		return m
	}
	return &changed, match.SetParams(p.NewMatcher(runtime.Options{}, nil), params)
}
