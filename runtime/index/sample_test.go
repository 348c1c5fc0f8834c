package index

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestSamplingFindsWhatALongTextShows(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func(letters string, length int) string {
		var b strings.Builder
		for range length {
			b.WriteByte(letters[random.IntN(len(letters))])
		}
		return b.String()
	}
	for round := range 300 {
		literals := make([]string, 1+random.IntN(8))
		source := fmt.Sprintf("conds %d\nsubject 0 text \"record\"\n", len(literals))
		for i := range literals {
			literals[i] = word("abk", 6+round%20+random.IntN(9))
			source += fmt.Sprintf("atom %d 0\n\tliteral lower anywhere %q\n\tproves %[1]d\n", i, literals[i])
		}
		var s State
		index := &Source{V1: source}
		if s.Prepare(index); s.tables.subjects[0].automata[0].sampler == nil {
			t.Fatal("these literals should suit a sampler")
		}
		for range 30 {
			parts := []string{word("xyzA", leastSampled+random.IntN(20)), word("aBk", random.IntN(40)), []string{"", "", "\u212a"}[random.IntN(3)]}
			for _, l := range literals {
				parts = append(parts, []string{l, strings.ToUpper(l), l[1:], ""}[random.IntN(4)])
			}
			random.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
			text := strings.Join(parts, "")
			var want []int32
			for i, l := range literals {
				if strings.Contains(strings.ToLower(text), l) {
					want = append(want, int32(i))
				}
			}
			s.Begin(index)
			s.Text(0, text)
			if got := slices.Sorted(slices.Values(s.Judge(nil))); !slices.Equal(got, want) {
				t.Fatalf("%q in %q: got %v, want %v", literals, text, got, want)
			}
		}
	}
}
