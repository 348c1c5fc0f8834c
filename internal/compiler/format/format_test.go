package format_test

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/cepgen/cepgen/compiler"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/format"
	"github.com/cepgen/cepgen/internal/random"
	"github.com/cepgen/cepgen/nfa"
)

func formatted(text string) (string, compiler.Diagnostics) {
	return format.Source(compiler.Source{Name: "rules.ceq", Text: text}, compiler.Options{})
}

func TestLayout(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/layout.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for i := 0; i < len(archive.Files); i += 2 {
		for _, lineEnd := range []string{"\n", "\r\n"} {
			text := func(i int) string { return strings.ReplaceAll(string(archive.Files[i].Data), "\n", lineEnd) }
			got, problems := formatted("\uFEFF" + text(i))
			if diff := cmp.Diff(text(i+1), got); diff != "" {
				t.Errorf("%s (-want +got):\n%s%s", archive.Files[i].Name, diff, problems)
			}
		}
	}
}

func TestErrors(t *testing.T) {
	if got, problems := formatted("EVENT A { ts time }\nPATTERN A a WHERE (a.v"); got != "" || !strings.Contains(problems.String(), "rules.ceq:2:") {
		t.Errorf("got %q and %s", got, problems)
	}
	if _, problems := format.Source(compiler.Source{Text: "PATTERN A"}, compiler.Options{MaxSize: 4}); !strings.Contains(problems.String(), "--max-query-size") {
		t.Errorf("got %s", problems)
	}
}

// check formats text, and reports whether it parses.
func check(t *testing.T, text string) bool {
	t.Helper()
	once, problems := formatted(text)
	if problems != nil {
		if strings.Contains(problems.String(), "a fault in cepgen") {
			t.Errorf("%q: %s", text, problems)
		}
		return false
	}
	if twice, problems := formatted(once); twice != once {
		t.Errorf("%q changes when it is formatted again:\n%s%s", text, cmp.Diff(once, twice), problems)
	}
	if !reflect.DeepEqual(compiled(text), compiled(once)) {
		t.Errorf("%q compiles to another program than\n%s", text, once)
	}
	return true
}

// compiled returns a program without its positions and source text.
func compiled(text string) *ir.Program {
	program, _ := compiler.Compile([]compiler.Source{{Name: "rules.ceq", Text: text}}, compiler.Options{})
	if program != nil {
		program.Spellings = nil
		for _, q := range program.Queries {
			q.Text = ""
		}
		erasePositions(reflect.ValueOf(program), map[reflect.Value]bool{})
	}
	return program
}

func erasePositions(v reflect.Value, seen map[reflect.Value]bool) {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		if !v.IsNil() && !seen[v.Elem()] {
			seen[v.Elem()] = true
			erasePositions(v.Elem(), seen)
		}
	case reflect.Slice:
		for i := range v.Len() {
			erasePositions(v.Index(i), seen)
		}
	case reflect.Struct:
		if v.Type() == reflect.TypeFor[ir.Pos]() && v.CanSet() {
			v.SetZero()
		}
		for i := range v.NumField() {
			erasePositions(v.Field(i), seen)
		}
	}
}

// projectTexts returns every query file in the project, and all that its archives hold.
func projectTexts(t testing.TB) (texts []string) {
	err := filepath.WalkDir("../../..", func(path string, _ fs.DirEntry, err error) error {
		if extension := filepath.Ext(path); err != nil || extension != ".ceq" && extension != ".txtar" {
			return err
		}
		content, err := os.ReadFile(path)
		if filepath.Ext(path) == ".ceq" {
			texts = append(texts, string(content))
			return err
		}
		events := ""
		for _, file := range txtar.Parse(content).Files {
			if texts = append(texts, events+string(file.Data)); file.Name == "events" {
				events = string(file.Data)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return texts
}

func TestEveryFileOfTheProject(t *testing.T) {
	dice, parsed := rand.New(rand.NewPCG(1, 1)), 0
	for _, text := range projectTexts(t) {
		if len(text) < 4000 && check(t, text) {
			parsed++
			check(t, dishevel(dice, text))
		} else if len(text) >= 4000 {
			check(t, text)
		}
	}
	if parsed < 100 {
		t.Errorf("only %d files parse", parsed)
	}
}

func TestRandomQueries(t *testing.T) {
	dice := rand.New(rand.NewPCG(2, 2))
	for seed := range uint64(2) {
		text := random.New(seed, 0).Source.Text()
		if !check(t, text) || compiled(text) == nil {
			t.Errorf("seed %d does not compile", seed)
		}
		untidy := dishevel(dice, text)
		if got, _ := formatted(untidy); !check(t, untidy) || strings.Count(got, "-- note") != strings.Count(untidy, "-- note") {
			t.Errorf("comments were lost from\n%s", untidy)
		}
	}
}

// A snapshot's runs are kept only for queries whose fingerprints have not changed.
func TestFingerprintsStay(t *testing.T) {
	prints := func(text string) (prints []string) {
		if program, _ := compiler.Compile([]compiler.Source{{Name: "rules.ceq", Text: text}}, compiler.Options{}); program != nil {
			for _, q := range program.Queries {
				prints = append(prints, (&nfa.Member{Query: q}).Fingerprint())
			}
		}
		return prints
	}
	dice := rand.New(rand.NewPCG(3, 3))
	for _, text := range append(projectTexts(t), dishevel(dice, random.New(0, 0).Source.Text()), dishevel(dice, random.New(1, 0).Source.Text())) {
		if tidy, problems := formatted(text); problems == nil && !slices.Equal(prints(text), prints(tidy)) {
			t.Errorf("a fingerprint changed:\n%s", cmp.Diff(text, tidy))
		}
	}
}

var spacesAndKeywords = regexp.MustCompile("'.*?'|\".*?\"|`.*?`|(--|#).*| |\\b(WHERE|AND|NOT|BY|WITHIN|NULL)\\b")

// dishevel adds space, line breaks and comments between tokens, and changes the case of keywords.
func dishevel(dice *rand.Rand, text string) string {
	gaps := []string{"  ", "\t", "\n", "\n\n\n", " -- note\n", "\n  -- note\n\n"}
	return spacesAndKeywords.ReplaceAllStringFunc(text, func(found string) string {
		switch {
		case dice.IntN(4) > 0:
			return found
		case found == " ":
			return gaps[dice.IntN(len(gaps))]
		case 'A' <= found[0] && found[0] <= 'Z':
			return strings.ToLower(found)
		}
		return found
	})
}

func FuzzSource(f *testing.F) {
	for i, text := range projectTexts(f) {
		if len(text) < 700 && (i%8 == 0 || strings.Contains(text, "create ")) {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) { check(t, text) })
}
