package index

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestScansFindEveryLiteral(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 6))
	finders := map[string]func(text, literal string) bool{
		"anywhere": strings.Contains, "prefix": strings.HasPrefix, "suffix": strings.HasSuffix,
		"whole": func(text, literal string) bool { return text == literal },
	}
	for round := range 12 {
		// The larger sets outgrow the dense levels, and those without "anywhere" scan only a text's ends.
		places := []string{"prefix", "suffix", "whole", "anywhere"}[:3+round%2]
		letters := strings.Split("a a a a a a k k k é b c d e f g h i j l m n o p q r s t u v", " ")[:10+round/2%2*20]
		var data strings.Builder
		var literals [][2]string
		for i := range []int{5, 200, 3000}[round%3] {
			l := [2]string{places[random.IntN(len(places))], letters[random.IntN(len(letters))] + randomText(random, 12, letters...)}
			fmt.Fprintf(&data, "atom %d 0\n\tliteral lower %s %q\n\tproves %[1]d\n", i, l[0], l[1])
			literals = append(literals, l)
		}
		source, s := &Source{V1: fmt.Sprintf("conds %d\nsubject 0 text\n%s", len(literals), &data)}, State{}
		texts := make([]string, 150)
		for i := range texts {
			some := func() string { return literals[random.IntN(len(literals))][1] }
			texts[i] = strings.NewReplacer("k", "\u212a", "é", "É", "a", "A").Replace(randomText(random, 1<<random.IntN(5), some(), some(), some(), "a", "\xff"))
		}
		for range 400 { // so texts come again, and the recent scans fill up
			text := texts[random.IntN(len(texts))]
			lowered := strings.ToLower(text)
			var want []int32
			for i, l := range literals {
				if finders[l[0]](lowered, l[1]) {
					want = append(want, int32(i))
				}
			}
			s.Begin(source)
			s.Text(0, text)
			if got := slices.Sorted(slices.Values(s.Judge(nil))); !slices.Equal(got, want) {
				t.Fatalf("round %d: %q shows %v, not %v", round, text, want, got)
			}
		}
	}
}

func TestScansWithTooManyMarksAreNotRecalled(t *testing.T) {
	const conds = 2 * leastRecentBytes / bytesPerMark
	data := fmt.Sprintf("conds %d\nsubject 0 text\n", conds)
	for i := range conds {
		data += fmt.Sprintf("atom %d 0\n\tliteral exact anywhere \"%c\"\n\tproves %[1]d\n", i, 'a'+i%4)
	}
	source, s := &Source{V1: data}, State{}
	for i := range 40 {
		text := "abcd"[:1+i/3%4]
		s.Begin(source)
		if s.Text(0, text); len(s.Judge(nil)) != len(text)*conds/4 {
			t.Fatalf("event %d: %q proves %d conditions", i, text, len(s.held))
		}
	}
}

func TestStampsDoNotOutliveTheEpochs(t *testing.T) {
	source := &Source{V1: `
conds 2
subject 0 text "s"
subject 1 int "n"
atom 0 0
	literal exact anywhere "a"
	wakes 0 2
atom 1 1
	range 1 5
pattern 0 0 exact like 2 "a%b"
opaque 0 "f()"
branch 0 true 0 accept reject
branch 1 pattern 0 0 reject
branch 2 call 0 accept reject
branch 3 atom 1 accept reject
subprogram 0 1
rule 0 0
rule 1 1
always 1 3
`}
	var s State
	holding := func(text string, n int64, opaque bool) string {
		s.Begin(source)
		if s.Text(0, text); n != 0 {
			s.Int(1, n)
		}
		return fmt.Sprint(s.Judge(func(int) (bool, bool) { return opaque, true }))
	}
	for _, c := range []struct {
		text   string
		n      int64
		opaque bool
		want   string
	}{{"aab", 1, true, "[0 1]"}, {"ac", 0, true, "[]"}, {"ab", 2, true, "[0 1]"}, {"ab", 0, false, "[]"}, {"abb", 9, true, "[0]"}} {
		if got := holding(c.text, c.n, c.opaque); got != c.want {
			t.Errorf("%v gives %s", c, got)
		}
		s.epoch = math.MaxUint32 // every event has the same epoch
	}
}
