package gentest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/nfa"
)

func TestAPI(t *testing.T) {
	testAPI(t, nfa.Options{}, func(file string) bool { return !strings.HasPrefix(file, "shapes") })
}

func TestLargePlanAllocatesNothing(t *testing.T) {
	testAPI(t, nfa.Options{Large: true}, func(file string) bool { return strings.HasPrefix(file, "shapes") || file == "mallocs_test.go" })
}

// testAPI runs the wanted Go tests in testdata/api against the wanted query files there. All share
// one package, and each matcher has its file's name as its prefix.
func testAPI(t *testing.T, options nfa.Options, wanted func(file string) bool) {
	m, err := NewModule(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	const folder = "testdata/api"
	files, err := os.ReadDir(folder)
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		name := file.Name()
		if !wanted(name) {
			continue
		}
		data, err := os.ReadFile(filepath.Join(folder, name))
		if err != nil {
			t.Fatal(err)
		}
		if stem, isQuery := strings.CutSuffix(name, ".ceq"); isQuery {
			p, err := Compile(name, string(data))
			if err != nil {
				t.Fatal(err)
			}
			for _, set := range p.Sets {
				set.File = "" // the tests fill it
			}
			if data, err = (Unit{p, options}).Generate("api", goname.Exported(stem)); err != nil {
				t.Fatal(err)
			}
			name = stem + "_ceq.go"
		}
		if err := m.Write(name, data); err != nil {
			t.Fatal(err)
		}
	}
	out, err := m.Go("test", "-v", ".")
	if err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(out, "--- PASS") {
		t.Fatalf("no test ran:\n%s", out)
	}
}
