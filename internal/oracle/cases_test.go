package oracle

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/cepgen/cepgen/compiler"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/cases"
)

// object is a line of JSON.
type object = map[string]any

// needsDecoder finds what this test cannot read: files, selected nodes, and fields that are lists,
// are computed or have paths.
var needsDecoder = regexp.MustCompile(` FILE | FROM |\[\]\w|:=|EVENT \w+ *\{[^}]*=`)

func TestConformance(t *testing.T) {
	paths, _ := filepath.Glob("../cases/testdata/*.txtar")
	ran := 0
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		files := map[string]string{}
		for _, f := range archive.Files {
			files[f.Name] = string(f.Data)
		}
		head := string(archive.Comment)
		if !strings.Contains(head, "run: run rules.ceq events.jsonl") || strings.Contains(path, "tree-") || needsDecoder.MatchString(files["rules.ceq"]) || strings.Contains(path, "bad-record") ||
			strings.Contains(path, "several-values") {
			continue // about the compiler or the decoders
		}
		ran++
		t.Run(filepath.Base(path), func(t *testing.T) {
			got := evaluate(t, compile(t, files["rules.ceq"]), head, objects(t, files["events.jsonl"]))
			if want := objects(t, files["want"]); !slices.EqualFunc(want, got, func(w, g object) bool { return cases.Includes(w, g) }) {
				t.Errorf("got  %v\nwant %v", got, want)
			}
		})
	}
	if ran == 0 {
		t.Fatal("found no cases")
	}
}

func compile(t *testing.T, text string) *ir.Program {
	t.Helper()
	p, diagnostics := compiler.Compile([]compiler.Source{{Name: "rules.ceq", Text: text}}, compiler.Options{})
	if p == nil {
		t.Fatal(diagnostics)
	}
	return p
}

func objects(t *testing.T, text string) (all []object) {
	for line := range strings.Lines(text) {
		var o object
		if err := json.Unmarshal([]byte(line), &o); err != nil {
			t.Fatal(err)
		}
		all = append(all, o)
	}
	return all
}

func evaluate(t *testing.T, p *ir.Program, head string, records []object) (matches []object) {
	var o Options
	if flag := regexp.MustCompile(`--lateness (\d\w+)`).FindStringSubmatch(head); flag != nil {
		o.Lateness, _ = time.ParseDuration(flag[1])
	}
	ev := New(p, o, func(m Match) {
		if m.Query.Hidden {
			return
		}
		columns := object{}
		for i, c := range m.Query.Columns {
			columns[c.Name] = plain(m.Columns[i])
		}
		stamp := func(ns int64) string { return time.Unix(0, ns).UTC().Format(time.RFC3339Nano) }
		matches = append(matches, object{"query": m.Query.Name, "start": stamp(m.Start), "end": stamp(m.End), "match": columns})
		if m.Query.Meta != nil {
			matches[len(matches)-1]["meta"] = objects(t, m.Query.MetaJSON())[0]
		}
	})
	for _, record := range records {
		fields := map[string]string{}
		for name, value := range record {
			fields[name] = fmt.Sprint(value)
		}
		fields["ts"] = fmt.Sprint(nanoseconds(record["ts"]))
		if len(p.Events) == 1 && fields["type"] == "" {
			fields["type"] = p.Events[0].Name
		}
		e, err := ParseEvent(p, fields["type"], fields)
		if err == nil {
			err = ev.Push(e)
		}
		if err != nil && !errors.Is(err, ErrLate) {
			t.Fatal(err)
		}
	}
	finish := ev.Flush
	if strings.Contains(head, "--drain") {
		finish = ev.Drain
	}
	if err := finish(); err != nil {
		t.Fatal(err)
	}
	return matches
}

func nanoseconds(ts any) int64 {
	text, isText := ts.(string)
	if !isText {
		return int64(ts.(float64) * 1e9)
	}
	when, err := time.Parse(time.RFC3339, text)
	if err != nil {
		when, _ = time.Parse(time.DateTime, text)
	}
	return when.UnixNano()
}

// plain turns a value into what encoding/json would read.
func plain(v Value) any {
	switch v := v.(type) {
	case int64:
		return float64(v)
	case netip.Addr:
		return v.String()
	case []Value:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = plain(item)
		}
		return items
	case *Event:
		o := object{}
		for i, f := range v.Type.Fields {
			o[f.Name] = plain(v.Values[i])
		}
		return o
	}
	return v
}
