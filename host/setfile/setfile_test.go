package setfile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cepgen/cepgen/runtime/sets"
)

func TestRead(t *testing.T) {
	networks := &sets.Declared{Name: "s", Columns: []sets.Column{{Kind: sets.Network}}}
	regexps := &sets.Declared{Name: "s", Columns: []sets.Column{{Kind: sets.String}}, Patterns: []sets.Pattern{{Syntax: sets.Regexp}}}
	table := &sets.Declared{Name: "t", Table: true, Columns: []sets.Column{
		{Name: "id", Kind: sets.Int, Path: []string{"id"}},
		{Name: "limit", Kind: sets.Float, Path: []string{"credit", "limit"}},
		{Name: "tier", Kind: sets.String, Optional: true, Path: []string{"tier"}},
	}}
	const rows = "1\t2.5\t\"é\"\n2\t3\t\n"
	for _, c := range []struct {
		declared   *sets.Declared
		text, want string // the entries, or the end of an error
	}{
		{networks, "\ufeff# known\r\n 10.1.2.3/8 \r\n\r\n::ffff:1.2.3.4\r\n1.2.3.4", "10.0.0.0/8\n1.2.3.4\n"},
		{networks, "\xff\xfe:\x00:\x001\x00\r\x00\n\x00", "::1\n"},
		{networks, "", ""},
		{networks, "1.2.3.4\n\n1.2.3\n", `file:3: set s: "1.2.3" is not an IP address or a network`},
		{regexps, "a\n(b\n", "file:2: set s: bad regular expression: missing closing ): `(b`"},
		{table, "Tier;ID;credit.limit\n\xe9;1;2,5\n;2;3\n", rows},
		{table, `{"id":1,"credit":{"limit":2.5},"tier":"é"}` + "\n" + `{"id":"2","credit.limit":3,"tier":null}` + "\n", rows},
		{table, `[{"id":1,"credit":{"limit":2.5},"tier":"é"}, {"id":2,"credit":{"limit":3}}]`, rows},
		{table, `{"count":2,"data":[{"id":1,"credit":{"limit":2.5},"tier":"é"}, {"id":2,"credit":{"limit":3}}]}`, rows},
		{table, `<all><c id="1"><credit limit="2.5"/><tier>é</tier></c><c><id>2</id><credit><limit>3</limit></credit><tier/></c></all>`, rows},
		{table, "id,credit.limit\n1,2\n1,3\n", "file:3: table t: the key 1 is in the table twice"},
		{table, "id,credit.limit\n1,much\n", `file:2: table t: limit: "much" is not a number`},
		{table, "id,tier\n1,a\n", "file:1: table t: no column is named credit.limit; the header has id, tier"},
		{table, "[\n" + `{"id":1,"credit.limit":2},` + "\n" + `{"tier":"a"}]`, "file:3: table t: the row has no id"},
		{table, `{"name":"a"}`, "file:1: table t: nothing here has the key id"},
	} {
		path := filepath.Join(t.TempDir(), "file")
		if err := os.WriteFile(path, []byte(c.text), 0o600); err != nil {
			t.Fatal(err)
		}
		content, _, err := Read(c.declared, path)
		if err != nil {
			if c.want == "" || !strings.HasSuffix(err.Error(), c.want) {
				t.Errorf("%q: %v; want %q", c.text, err, c.want)
			}
			continue
		}
		builtIn := &sets.Declared{Table: c.declared.Table, Columns: c.declared.Columns, Entries: content.Entries()}
		if got := builtIn.First().Entries(); got != c.want || builtIn.First().Digest() != content.Digest() {
			t.Errorf("%q: got %q, want %q, and one digest", c.text, got, c.want)
		}
	}
}
