package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cepgen/cepgen/internal/command"
)

var (
	directiveLine = regexp.MustCompile(`(?m)^//go:generate (.*?)\r?$`)
	buildCommand  = regexp.MustCompile(`^go (?:tool|run) \S*cepgen[ -]build `)
	generatedLine = regexp.MustCompile(`\A// Code generated .* DO NOT EDIT\.`)
)

// Every generated file in the repository must have a go:generate line, but for those of protoc, which go generate
// must not need. What cepgen build writes is compared here; a package with a generator of its own compares that
// one's files in its own tests.
func TestGeneratedFilesAreFresh(t *testing.T) {
	var generated, built, ownGenerators []string
	err := filepath.WalkDir(absolute("../.."), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" || entry.IsDir() {
			return err
		}
		source, err := os.ReadFile(path)
		if generatedLine.Match(source) && !strings.HasSuffix(path, ".pb.go") {
			generated = append(generated, path)
		}
		for _, directive := range directiveLine.FindAllStringSubmatch(string(source), -1) {
			if start := buildCommand.FindString(directive[1]); start != "" {
				built = append(built, checkBuild(folder{t, filepath.Dir(path)}, strings.Fields(directive[1][len(start):])))
			} else {
				ownGenerators = append(ownGenerators, filepath.Dir(path)+string(filepath.Separator))
			}
		}
		return err
	})
	if err != nil || len(built) == 0 {
		t.Fatalf("found %d go:generate lines: %v", len(built), err)
	}
	for _, path := range generated {
		if !slices.Contains(built, path) && !slices.ContainsFunc(ownGenerators, func(dir string) bool { return strings.HasPrefix(path, dir) }) {
			t.Errorf("no go:generate line writes %s", path)
		}
	}
}

// checkBuild checks the file that cepgen build writes with these arguments, and returns its path.
func checkBuild(f folder, args []string) string {
	if got := f.cepgen(append([]string{"build", "--check"}, args...)...); got.status != 0 {
		got.fail("in %s; go generate ./... brings it up to date", f.dir)
	}
	flags := newBuildCommand().Flags()
	if err := flags.Parse(args); err != nil {
		f.Fatal(err)
	}
	return f.path(command.OutputPath(flags.Lookup("output").Value.String(), flags.Arg(0)))
}
