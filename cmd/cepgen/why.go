package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cepgen/cepgen/codegen/program"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/buildcache"
)

// question is what --why and --key ask. Its zero value asks nothing.
type question struct {
	query *ir.Query
	key   *string
}

type whyFlags struct{ query, key string }

func (f *whyFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.query, "why", "", "tell the story of each run of `QUERY` on standard error")
	cmd.Flags().StringVar(&f.key, "key", "", "with --why, follow only the key `K`; commas part a key of several fields")
}

func (f *whyFlags) question(cmd *cobra.Command, p *ir.Program) (question, error) {
	asked, keyed := cmd.Flags().Changed("why"), cmd.Flags().Changed("key")
	switch {
	case !asked && keyed:
		return question{}, errors.New("--key needs --why QUERY")
	case !asked:
		return question{}, nil
	case cmd.Flags().Changed("state") || cmd.Flags().Changed("cluster"):
		return question{}, errors.New("--why follows runs from their start in one process, so it cannot go with --state or --cluster")
	}
	var names []string
	for _, q := range p.Queries {
		names = append(names, q.Name)
	}
	i := slices.Index(names, f.query)
	switch {
	case i < 0:
		const mostNames = 20
		return question{}, fmt.Errorf("--why: no query is called %q; the rules have %s", f.query, strings.Join(names[:min(len(names), mostNames)], ", "))
	case !keyed:
		return question{query: p.Queries[i]}, nil
	case len(p.Queries[i].Vars[0].Key) == 0:
		return question{}, fmt.Errorf("--key: %s has no BY, so its runs have no key", f.query)
	}
	return question{p.Queries[i], &f.key}, nil
}

// String tells the programs of different questions apart.
func (q question) String() string {
	switch {
	case q.query == nil:
		return ""
	case q.key == nil:
		return q.query.Name
	}
	return fmt.Sprintf("%s %q", q.query.Name, *q.key)
}

func (q question) addTracing(files buildcache.Files) (err error) {
	if q.query != nil {
		files["why.go"], err = program.Tracing(q.key)
	}
	return err
}
