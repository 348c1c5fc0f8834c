package draft

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/cepgen/cepgen/host/input"
)

var update = flag.Bool("update", false, "rewrite testdata/drafts.golden")

func from(name, sample string, o Options) (*Draft, error) {
	in, err := input.New(name, strings.NewReader(sample), input.Options{})
	if err != nil {
		return nil, err
	}
	o.Command, o.ThisYear = "cepgen run rules.ceq "+name, 2026
	return From(in, o)
}

func samples(t testing.TB) []txtar.File {
	archive, err := txtar.ParseFile("testdata/samples.txtar")
	if err != nil {
		t.Fatal(err)
	}
	return archive.Files
}

func TestGolden(t *testing.T) {
	var got strings.Builder
	for _, file := range samples(t) {
		d, err := from(file.Name, string(file.Data), Options{})
		if err != nil {
			t.Errorf("%s: %v", file.Name, err)
			continue
		}
		fmt.Fprintf(&got, "== %s\n%s", file.Name, d.Text)
	}
	const path = "testdata/drafts.golden"
	if *update {
		if err := os.WriteFile(path, []byte(got.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got.String()); diff != "" {
		t.Errorf("%s differs (-want +got); go test -update rewrites it:\n%s", path, diff)
	}
}

func TestOptionsAndFaults(t *testing.T) {
	const orders = `{"ts":"2026-03-01T09:00:00Z","n":1772355600000,"shop":"a","lines":[{"sent":"2026-03-02T09:00:00Z"}]}` + "\n" +
		`{"ts":"2026-03-01T09:00:01Z","n":1772355601000,"shop":"b","lines":[{"sent":"2026-03-03T09:00:00Z"}]}` + "\n"
	for _, c := range []struct {
		sample  string
		options Options
		want    string
	}{
		{orders, Options{Time: "n"}, "{ n time(ms) ts time"},
		{orders, Options{Time: "lines/sent"}, "{ sent time = lines/sent"},
		{orders, Options{Split: "shop"}, "EVENT B FROM /*[shop = 'b']"},
		{orders, Options{Records: "lines"}, "EVENT Lines FROM /*/lines { sent time parent_ts time = ../ts"},
		{`{"type":"A","ts":1}`, Options{Split: "none"}, "FROM /* { ts time -- seconds since 1970 type string }"},
		{orders + "{broken\n" + orders, Options{}, "1 record of the sample cannot be read; the first is at line 3"},
		{strings.Repeat(orders, 9) + `{"ts":"soon"}`, Options{Time: "ts"}, "1 record of Sample will be bad"},
		{"Date,Time\n2026-03-01,09:00:00\n", Options{}, "Date holds only a date"},
		{orders, Options{Time: "shop"}, "error: sample: --time shop: it has no such field that reads as a time. Its fields are ts, n, shop"},
		{orders, Options{Split: "till"}, "error: sample: --split till: the records have no such field"},
		{orders, Options{Records: "rows"}, "error: sample: --records rows"},
		{`{"id":1772355600,"version":"1.2.2026"}`, Options{}, "error: sample: no field looks like a time"},
		{"", Options{}, "error: sample: it has no records"},
		{"ts,v\n", Options{}, "error: sample: it has no records"},
		{"just words\n", Options{}, "FROM LINE"},
	} {
		d, err := from("sample", c.sample, c.options)
		got := fmt.Sprint("error: ", err)
		if err == nil {
			got = strings.Join(strings.Fields(d.Text), " ")
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%+v: want %s in\n%s", c.options, c.want, got)
		}
	}
}

// From compiles what it drafts, so any sample gives either a valid file or an error of the sample's own.
func FuzzFrom(f *testing.F) {
	for _, file := range samples(f) {
		f.Add(string(file.Data))
	}
	f.Fuzz(func(t *testing.T, sample string) {
		if _, err := from("sample", sample, Options{}); err != nil && strings.Contains(err.Error(), "a fault in cepgen") {
			t.Error(err)
		}
	})
}
