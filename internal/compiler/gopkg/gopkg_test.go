package gopkg_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/cepgen/cepgen/compiler"
)

var update = flag.Bool("update", false, "rewrite testdata/errors.golden")

// One build holds all the faults, since each loading of the packages takes a while.
func TestErrors(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/errors.txtar")
	if err != nil {
		t.Fatal(err)
	}
	golden, _ := filepath.Abs("testdata/errors.golden")
	files, err := txtar.FS(archive)
	dir := t.TempDir()
	if err != nil || os.CopyFS(dir, files) != nil {
		t.Fatal("cannot unpack the archive", err)
	}
	t.Chdir(dir)
	t.Setenv("GOFLAGS", "")
	t.Setenv("GOPROXY", "off")
	text, _ := os.ReadFile("rules.ceq")
	_, diagnostics := compiler.Compile([]compiler.Source{{Name: "rules.ceq", Text: string(text)}}, compiler.Options{Site: compiler.Site{Dir: ".", Output: "rules_ceq.go"}})
	var got strings.Builder
	for _, d := range diagnostics {
		message, _, _ := strings.Cut(d.Message, ": no required module") // the rest is the go command's
		got.WriteString(strings.TrimSuffix(d.Pos.String()+": "+message+" | "+d.Hint, " | ") + "\n")
	}
	if *update {
		if err := os.WriteFile(golden, []byte(got.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, _ := os.ReadFile(golden)
	if diff := cmp.Diff(string(want), got.String()); diff != "" {
		t.Errorf("-want +got; go test -update rewrites the file:\n%s", diff)
	}
}
