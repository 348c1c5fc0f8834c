package sigma

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cepgen/cepgen/compiler"
	"github.com/cepgen/cepgen/compiler/ir"
)

// What rules match is tested through generated code, by the sigma cases of internal/cases.

const sound = "title: Sound\nname: sound\nlogsource: {product: app}\ndetection: {s: {a: 1}, condition: s}\n"

func detecting(body string) string { return "logsource: {product: app}\ndetection: {" + body + "}" }

func correlating(body string) string {
	return "name: me\ngenerate: true\ncorrelation: {type: event_count, " + body + "}"
}

// compiled fails unless the translation of some files compiles.
func compiled(t *testing.T, o Options, texts ...string) (*Translation, *ir.Program) {
	t.Helper()
	var files []File
	for i, text := range texts {
		files = append(files, File{Name: fmt.Sprint(i, "\n.yml"), Text: []byte(text)})
	}
	translation, err := Translate(files, o)
	if err != nil {
		t.Fatal(err)
	}
	program, diagnostics := compiler.Compile([]compiler.Source{{Name: "sigma.ceq", Text: translation.Text}}, compiler.Options{})
	if program == nil {
		t.Fatalf("%.3000s\nin the translation of\n%.500s", diagnostics, strings.Join(texts, "\n---\n"))
	}
	return translation, program
}

func aliasBomb() string {
	text := "a0: &a0 [x, x]\n"
	for i := range 12 {
		text += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 9))
	}
	return text
}

var faulty = map[string]string{
	"title: [":                 "bad YAML",
	"title: a\ntitle: b":       "repeated",
	"just text":                "no detection, correlation or filter",
	"a: &a [*a]":               "limit of 32 levels",
	aliasBomb():                "aliases expanded.* limit of 100000 bytes; --max-sigma-size",
	strings.Repeat("#", 1<<17): "limit of 100000 bytes; --max-sigma-size",
	"action: global":           "collections",

	"detection: {s: {a: 1}, condition: s}":                          "no logsource",
	detecting("s: {a: 1}"):                                          "no condition",
	detecting("s: {}, condition: s"):                                "empty",
	detecting("s: {a: 1}, condition: t"):                            `"t", which is not defined`,
	detecting("s: {a: 1}, condition: 1 of t*"):                      "fits no name",
	detecting("s: {a: 1}, condition: (s"):                           `lacks a \)`,
	detecting("s: {a: 1}, condition: s s"):                          "needs and, or",
	detecting("s: {a: 1}, condition: s | count() > 5"):              "write a correlation",
	detecting("s: {a: 1}, condition: " + strings.Repeat("(", 9000)): "limit of 40 levels",
	detecting("s: {a: " + strings.Repeat("x", 9000) + "}, condition: s" + strings.Repeat(" or s", 99)): "condition passes the limit",
	detecting("s: {a|re: '(?=x)'}, condition: s"):                                                      "regular expressions",
	detecting("s: {a|cidr: 10.0.0.0/33}, condition: s"):                                                "not a network",
	detecting("s: {a|gt: many}, condition: s"):                                                         "not a number",
	detecting("s: {a|base64: 'x*'}, condition: s"):                                                     "wildcard cannot be encoded",
	detecting("s: {a|windash|base64: '" + strings.Repeat(" -a", 20) + "'}, condition: s"):              "limit of 100000 spellings",
	detecting("s: {a|re|cidr: x}, condition: s"):                                                       "do not go together",
	detecting("s: {a: {b: 1}}, condition: s"):                                                          "a list or a map",
	detecting("s: {'a`b': 1}, condition: s"):                                                           "cannot be a field's name",

	correlating("rules: [lost], timespan: 1m, condition: {gt: 1}"):  "no rule has the name",
	correlating("rules: [me], timespan: 1m, condition: {gt: 1}"):    "depends on itself",
	correlating("rules: [sound], timespan: 1w, condition: {gt: 1}"): "timespan",
	correlating("rules: [sound], timespan: 1m"):                     "no condition",
	correlating("rules: [sound], timespan: 1m, condition: {eq: 0}"): "no events",
	"filter: {rules: [lost], s: {a: 1}, condition: s}":              "names no detection",
}

func TestAFaultyRuleIsRefusedAlone(t *testing.T) {
	for text, cause := range faulty {
		translation, _ := compiled(t, Options{MaxSize: 100_000}, sound, text)
		if got := translation.Refused; translation.Translated != 1 || len(got) != 1 || !regexp.MustCompile(cause).MatchString(got[0].Cause) {
			t.Errorf("%.200s\nwant one rule, and a refusal with %q; got %d, and %q", text, cause, translation.Translated, got)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	const text = "x')\" \\\r\nQUERY Injected -- \x00\u2028"
	_, program := compiled(t, Options{}, fmt.Sprintf(
		"title: %q\nauthor: %[1]q\ntags: [%[1]q]\nlogsource: {product: %[1]q}\ndetection: {s: [%[1]q, {\"a'] }\": %[1]q}], condition: s}", text+"."))
	if len(program.Queries) != 1 || program.Queries[0].Meta[0].Values[0].String != text+"." {
		t.Errorf("got %d queries, the first with %s", len(program.Queries), program.Queries[0].MetaJSON())
	}
}

func TestAnyNameCompiles(t *testing.T) {
	names := append(strings.Fields(`Matcher Options Stats NewMatcher MatcherBatch QueryMeta AppLog a_b aB ab é 1 @ @a @not a..b a.@b a/b * count value
		rule by having within pattern query event from meta return context until suppress history set e h r1 record record_key origin ts stamp
		string json sigma_date time cidr next`), keywords...)
	var texts []string
	for _, product := range []string{"app", "windows"} {
		for i, name := range names {
			texts = append(texts, fmt.Sprintf(`{title: %q, name: %s%d, logsource: {product: %[2]s}, detection: {s: {%[1]q: x}, t: {"%[1]s|expand": "%%%[1]s%%"}, condition: s or t}}
---
{title: %[1]q, correlation: {type: value_count, rules: [%[2]s%[3]d], group-by: [%[1]q], timespan: 1m, condition: {field: %[1]q, gt: 1}}}`, name, product, i))
		}
	}
	if translation, _ := compiled(t, Options{}, texts...); len(translation.Refused) > 0 {
		t.Error(translation.Refused)
	}
}

func TestLongChainsCompile(t *testing.T) {
	var maps []string
	for i := range 5000 {
		maps = append(maps, fmt.Sprintf("{a: %d, b: x}", i))
	}
	compiled(t, Options{}, detecting("s: ["+strings.Join(maps, ", ")+"], condition: not s"))
}

func TestChoosingRules(t *testing.T) {
	texts := []string{
		sound,
		"title: Burst\nlevel: medium\nstatus: test\ncorrelation: {type: event_count, rules: [sound], timespan: 1m, condition: {gt: 1}}",
		"title: Grave\nlevel: critical\nstatus: stable\n" + detecting("s: {<<: {a: 1}}, condition: s"),
	}
	for _, c := range []struct {
		options Options
		want    []string
	}{
		{Options{}, []string{"BurstRule", "GraveRule"}},
		{Options{MinLevel: "high"}, []string{"GraveRule"}},
		{Options{Statuses: []string{"test"}}, []string{"BurstRule"}},
	} {
		_, program := compiled(t, c.options, texts...)
		var reported []string
		for _, q := range program.Queries {
			if !q.Hidden {
				reported = append(reported, q.Name)
			}
		}
		if !slices.Equal(reported, c.want) {
			t.Errorf("%+v: %q report, want %q", c.options, reported, c.want)
		}
	}
}

func FuzzTranslationsCompile(f *testing.F) {
	f.Add(detecting("s: {a|contains|all: [x, 'y*'], b|re|i: z, c|hour|gt: 1, d|exists: true}, k: [word], condition: s and not 1 of k*"))
	f.Add(correlating("rules: [sound], group-by: [u], aliases: {u: {sound: v}}, timespan: 1m, condition: {gt: 1, lte: 5}"))
	f.Add("filter: {rules: any, s: {a|cidr: '::1/64', b|fieldref: c}, condition: not s}")
	f.Fuzz(func(t *testing.T, text string) {
		const other = "title: Other\nlogsource: {product: app}\ndetection: {s: [x], condition: s}"
		compiled(t, Options{MaxSize: 10_000}, sound, other, text)
	})
}
