package compiler_test

import (
	"flag"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cepgen/cepgen/compiler"
)

var mutations = flag.Int("mutations", 1000, "how many edited queries TestMutations tries")

// seed is a small build: its events, and a file that uses them.
type seed struct{ events, text string }

// seeds returns the sections of testdata. Most have an error somewhere, so their queries come alone too.
func seeds(t testing.TB) (all []seed) {
	for _, path := range archives(t) {
		for _, e := range examples(t, path) {
			whole := seed{text: e.sources[len(e.sources)-1].Text}
			if len(e.sources) > 1 {
				whole.events = e.sources[0].Text
			}
			all = append(all, whole)
			for line := range strings.Lines(whole.text) {
				if strings.HasPrefix(line, "QUERY") {
					all = append(all, seed{whole.events, line})
				}
			}
		}
	}
	return all
}

// checkAnyText asks that a build gives either errors, or a program that keeps the promises of package ir.
func checkAnyText(t *testing.T, events, text string) {
	program, diagnostics := compiler.Compile([]compiler.Source{{Name: "a.ceq", Text: events}, {Name: "b.ceq", Text: text}}, compiler.Options{})
	if (program == nil) != diagnostics.HasErrors() {
		t.Fatalf("program %v with diagnostics:\n%s", program, diagnostics)
	}
	if printed := diagnostics.String(); strings.Contains(printed, "error: expected something else") {
		t.Errorf("an error has not been put in the user's terms:\n%s", printed)
	}
	if program != nil {
		checkInvariants(t, program)
		dump(program)
	}
}

func FuzzCompile(f *testing.F) {
	for _, s := range seeds(f) {
		f.Add(s.events, s.text)
	}
	f.Fuzz(checkAnyText)
}

// TestMutations edits whole words, which gets past the parser far more often than editing bytes does.
func TestMutations(t *testing.T) {
	words := regexp.MustCompile(`\s*('[^']*'|\$?[\pL\d_]+|[<>!/][=>]|\S)`)
	random, all := rand.New(rand.NewPCG(1, 2)), seeds(t)
	var text string
	defer func() {
		if cause := recover(); cause != nil {
			t.Logf("while compiling:\n%s", text)
			panic(cause)
		}
	}()
	for range *mutations {
		s := all[random.IntN(len(all))]
		if tokens := words.FindAllString(s.text, -1); len(tokens) > 0 {
			text = strings.Join(mutate(random, tokens), "")
			checkAnyText(t, s.events, text)
		}
	}
}

var spareWords = strings.Fields("NOT AND OR ; | + * ? {2} NULL 0 1.5 1s 'x' TRUE TIMEOUT END ANY prev count max list start = < % / ,")

func mutate(random *rand.Rand, tokens []string) []string {
	for range 1 + random.IntN(2) {
		at, from := random.IntN(len(tokens)), random.IntN(len(tokens))
		switch random.IntN(5) {
		case 0:
			tokens[at] = " " + spareWords[random.IntN(len(spareWords))]
		case 1:
			tokens = slices.Insert(tokens, at, " "+spareWords[random.IntN(len(spareWords))]+" ")
		case 2:
			tokens = slices.Insert(tokens, at, slices.Clone(tokens[from:min(from+1+random.IntN(4), len(tokens))])...)
		default: // a word that starts alike is likely to fit
			for tries := 0; tries < 20 && strings.TrimSpace(tokens[from])[0]>>5 != strings.TrimSpace(tokens[at])[0]>>5; tries++ {
				from = random.IntN(len(tokens))
			}
			tokens[at] = " " + tokens[from]
		}
	}
	return tokens
}

func TestManualExamples(t *testing.T) {
	manual, err := os.ReadFile("../docs/language.md")
	if err != nil {
		t.Fatal(err)
	}
	blocks := regexp.MustCompile("(?s)```sql\r?\n(.*?)```").FindAllSubmatch(manual, -1)
	if len(blocks) == 0 {
		t.Fatal("the manual has no examples")
	}
	for _, block := range blocks {
		if diagnostics := compile(string(block[1]), compiler.Options{}); len(diagnostics) > 0 {
			t.Errorf("%s", diagnostics)
		}
	}
}
