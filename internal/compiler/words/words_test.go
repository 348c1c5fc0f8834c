package words_test

import (
	"flag"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cepgen/cepgen/compiler"
	"github.com/cepgen/cepgen/compiler/diag"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/syntax"
	"github.com/cepgen/cepgen/internal/compiler/words"
	"github.com/cepgen/cepgen/internal/random"
)

var seeds = flag.Uint64("seeds", 4, "how many random programs to try")

// compare holds the words of a text's tokens to those of its characters, and counts its queries.
func compare(t *testing.T, text string) (queries int) {
	t.Helper()
	file := syntax.Parse("q.ceq", text, syntax.Limits{Depth: compiler.DefaultMaxDepth, MaxQueries: compiler.DefaultMaxQueries}, &diag.Reporter{})
	var spans []syntax.Span
	for _, s := range file.Statements {
		if s.Query != nil {
			spans = append(spans, s.Query.Span)
		}
	}
	for _, s := range file.Streams {
		spans = append(spans, s.Span)
	}
	vars := []*ir.Var{{Name: "a"}, {Name: "next"}}
	for _, span := range spans {
		if got, want := words.Of(file, span, vars), words.OfText(file.Source(span), vars); !slices.Equal(got, want) {
			t.Errorf("%q:\n got %q\nwant %q", file.Source(span), got, want)
		}
	}
	return len(spans)
}

var (
	plainGaps = []string{" ", "  ", "\t", "\n", "\r\n", "\f", "\v", "\u00a0", " -- it's \"so\n", "\n# `50%\r\n", "\u2003 --\n\t"}
	oddGaps   = []string{"\uFEFF", "\u00a0-- don't\n", "\v# 5%\n", " -- old Mac\r"}
	joints    = regexp.MustCompile(`'[^']*'|"[^"]*"|--.*|[A-Z]{2,}\b| |[(),;.]`)
)

// respell changes a text's spacing, comments and case.
func respell(text string, dice *rand.Rand, gaps []string) string {
	return joints.ReplaceAllStringFunc(text, func(joint string) string {
		gap := gaps[dice.IntN(len(gaps))]
		switch {
		case dice.IntN(3) > 0:
			return joint
		case joint == " ":
			return gap
		case len(joint) == 1 && joint != ".":
			return gap + joint
		case joint[0] >= 'A':
			return strings.ToLower(joint)
		}
		return joint
	})
}

func compareRespelled(t *testing.T, text string, dice *rand.Rand) (queries int) {
	t.Helper()
	return compare(t, text) + compare(t, respell(text, dice, plainGaps)) + compare(t, respell(text, dice, slices.Concat(plainGaps, oddGaps)))
}

func TestTheRepositorysQueries(t *testing.T) {
	dice, queries := rand.New(rand.NewPCG(1, 1)), 0
	err := filepath.WalkDir("../../..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".ceq" {
			return err
		}
		text, err := os.ReadFile(path)
		queries += compareRespelled(t, string(text), dice)
		return err
	})
	if err != nil || queries < 100 {
		t.Errorf("compared %d queries: %v", queries, err)
	}
}

func TestRandomQueries(t *testing.T) {
	for seed := range *seeds {
		if compareRespelled(t, random.New(seed, 1).Source.Text(), rand.New(rand.NewPCG(seed, 1))) == 0 {
			t.Errorf("seed %d has no query", seed)
		}
	}
}
