package rulesets

import (
	"testing"

	"github.com/cepgen/cepgen/internal/gentest"
)

func TestRespell(t *testing.T) {
	for given, want := range map[string]string{
		`a ILIKE "%\\\\Cmd.exe"`:           `ends_with(lower(a), "\\cmd.exe")`,
		`a ILIKE "C:\\\\%" OR b ILIKE "X"`: `starts_with(lower(a), "c:\\") OR lower(b) = "x"`,
		`a ILIKE "%\"A\\_b\"%"`:            `contains(lower(a), "\"a_b\"")`,
		`a ILIKE "\\%TEMP\\%"`:             `lower(a) = "%temp%"`,
		`a ILIKE "%A%b_"`:                  `lower(a) LIKE "%a%b_"`,
	} {
		if got := respell(given); got != want {
			t.Errorf("%s became %s, want %s", given, got, want)
		}
	}
}

func TestSetsAreValid(t *testing.T) {
	for kind := range sized {
		set, found := Find(Name(kind, 40))
		if !found {
			t.Fatalf("%s was not found", kind)
		}
		text, err := set.Text()
		if err == nil {
			_, err = gentest.Compile(kind+".ceq", text)
		}
		if err != nil {
			t.Error(err)
		}
	}
}

func TestRecombined(t *testing.T) {
	s := S1{Lines: [][]byte{[]byte(`{"ts": 7, "n": 7, "ParentImage": "\u00ae", "CommandLine": "a \"b\""}`)}}
	lines, err := s.Recombined(2)
	if err != nil {
		t.Fatal(err)
	}
	got, err := members(lines[1])
	if err != nil || len(got) != 4 || string(got[1].value) != "1" || len(got[2].value) <= len(`"a \"b\""`) || string(got[3].value) != `"\u00ae"` {
		t.Errorf("got %s, %v", lines[1], err)
	}
}
