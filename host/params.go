package host

import (
	"errors"
	"fmt"
	"strings"

	"github.com/cepgen/cepgen/runtime"
)

// SetParams applies values of --param to a matcher.
func SetParams(m Matcher, params []string) error {
	for _, assignment := range params {
		name, text, ok := strings.Cut(assignment, "=")
		if !ok {
			return fmt.Errorf("--param %s: write it as NAME=VALUE", assignment)
		}
		setter, ok := m.(interface{ SetParam(name, text string) error })
		if !ok {
			return errors.New("--param: the queries declare no PARAM")
		}
		if err := setter.SetParam(name, text); err != nil {
			return fmt.Errorf("--param: %w", err)
		}
	}
	return nil
}

// withParams returns a program all of whose matchers start with these values of --param.
func (p *Program) withParams(params []string) (*Program, error) {
	if len(params) == 0 {
		return p, nil
	}
	changed := *p
	changed.NewMatcher = func(o runtime.Options, out *Output) Matcher {
		m := p.NewMatcher(o, out)
		_ = SetParams(m, params) // they have passed on another
		return m
	}
	return &changed, SetParams(p.NewMatcher(runtime.Options{}, nil), params)
}
