package compiler_test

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

var update = flag.Bool("update", false, "rewrite the .golden files in testdata")

// example is a section of an archive in testdata, after the archive's events if it has such a section.
type example struct {
	name    string
	sources []compiler.Source
}

func archives(t testing.TB) []string {
	paths, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no archives in testdata: %v", err)
	}
	return paths
}

func examples(t testing.TB, path string) (all []example) {
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var common []compiler.Source
	for _, file := range archive.Files {
		source := compiler.Source{Name: file.Name, Text: string(file.Data)}
		if file.Name == "events" {
			common = []compiler.Source{source}
		} else {
			all = append(all, example{file.Name, append(common[:len(common):len(common)], source)})
		}
	}
	return all
}

func TestGolden(t *testing.T) {
	for _, path := range archives(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			var got strings.Builder
			for _, e := range examples(t, path) {
				program, diagnostics := compiler.Compile(e.sources, compiler.Options{})
				got.WriteString("== " + e.name + "\n" + diagnostics.String())
				if program != nil {
					checkInvariants(t, program)
					got.WriteString(dump(program))
				}
			}
			compareGolden(t, strings.TrimSuffix(path, ".txtar")+".golden", got.String())
		})
	}
}

func compareGolden(t *testing.T, path, got string) {
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s differs (-want +got); go test -update rewrites it:\n%s", path, diff)
	}
}
