package program_test

import (
	"testing"

	"github.com/cepgen/cepgen/codegen/program"
	"github.com/cepgen/cepgen/internal/random"
	"github.com/cepgen/cepgen/nfa"
)

// Otherwise a program from --exe could not take over the runs of one from run.
func TestKeysChangeNoFingerprintOrStrategy(t *testing.T) {
	keyed := 0
	for seed := range uint64(5) {
		p, err := random.New(seed, 0).Source.Compile()
		if err != nil {
			t.Fatal(err)
		}
		all := nfa.Build(program.WithKeys(p), nfa.Options{}).Members
		for i, plain := range nfa.Build(p, nfa.Options{}).Members {
			with := all[i]
			if keyed += len(with.Columns) - len(plain.Columns); plain.Fingerprint() != with.Fingerprint() || plain.Family.Strategy != with.Family.Strategy {
				t.Errorf("from %s %s to %s %s:\n%s", plain.Fingerprint(), plain.Family.Strategy.Name, with.Fingerprint(), with.Family.Strategy.Name, plain.Query.Text)
			}
		}
	}
	if keyed < 10 {
		t.Errorf("the queries had only %d parts of keys", keyed)
	}
}
