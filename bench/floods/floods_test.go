package floods

import (
	"io/fs"
	"path"
	"slices"
	"testing"

	"github.com/cepgen/cepgen/examples/cookbook"
	"github.com/cepgen/cepgen/internal/gentest"
)

func TestEachRuleOfTheCookbookHasAnAttack(t *testing.T) {
	files, err := fs.Glob(cookbook.Rules, "*/rules.ceq")
	if err != nil || len(files) != len(attacks) {
		t.Fatalf("%d rules and %d attacks: %v", len(files), len(attacks), err)
	}
	for _, file := range files {
		if !slices.ContainsFunc(attacks, func(a attack) bool { return a.rule == path.Dir(file) }) {
			t.Errorf("%s has no attack", file)
		}
	}
}

func TestEachFloodCompiles(t *testing.T) {
	for _, f := range All() {
		if _, err := gentest.Compile("flood.ceq", f.Text); err != nil {
			t.Errorf("%s: %v", f.Name, err)
		}
	}
}
