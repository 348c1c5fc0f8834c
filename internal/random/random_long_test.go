//go:build long

package random

import (
	"reflect"
	"slices"
	"testing"
)

func TestSeedDecidesEverything(t *testing.T) {
	for seed := range uint64(len(rota)) {
		a, b := New(seed, 2), New(seed, 2)
		if a.Source.Text() != b.Source.Text() || !reflect.DeepEqual(a.Scripts, b.Scripts) {
			t.Errorf("seed %d gave two cases", seed)
		}
	}
}

// A compiler that refused too much would leave the random tests with little to compare.
func TestMostQueriesAreValid(t *testing.T) {
	valid, refused := 0, []error{}
	for seed := range uint64(2 * len(rota)) {
		c := New(seed, 0)
		if n := len(c.Source.Queries); KindOf(seed) == Many && (n < 60 || len(c.Refused) > n/10) {
			t.Errorf("seed %d: a rule set of %d, with these refused: %v", seed, n, c.Refused)
		}
		if KindOf(seed) != Crowd {
			valid, refused = valid+len(c.Source.Queries), append(refused, c.Refused...)
		} else if len(c.Source.Queries) <= 64 {
			t.Errorf("seed %d: a crowd of only %d", seed, len(c.Source.Queries))
		}
	}
	if len(refused) > valid/5 {
		t.Errorf("%d queries were valid and %d refused: %v", valid, len(refused), refused[:min(5, len(refused))])
	}
}

func TestCuts(t *testing.T) {
	want := [][]int{{3}, {1, 2}, {2, 3}, {1, 3}, {1, 2}}
	if got := Cuts([]int{1, 2, 3}); !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %v, want %v", got, want)
	}
}
