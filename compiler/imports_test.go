package compiler_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestTheFrontEndDoesNotImportTheGenerator(t *testing.T) {
	const module = "github.com/cepgen/cepgen/"
	list := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, module+"compiler/...", module+"internal/compiler/...", module+"nfa/...")
	out, err := list.Output()
	if err != nil || !strings.Contains(string(out), module+"compiler/ir") {
		t.Fatalf("go list: %v\n%s", err, out)
	}
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		if i := slices.IndexFunc(paths, func(path string) bool { return strings.HasPrefix(path, module+"codegen") }); i >= 0 {
			t.Errorf("%s depends on %s", paths[0], paths[i])
		}
	}
}
