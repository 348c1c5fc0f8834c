package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	buildDirective = regexp.MustCompile(`(?m)^//go:generate go (?:tool|run) \S*cepgen build (.*?)\r?$`)
	generatedLine  = regexp.MustCompile(`\A// Code generated .* DO NOT EDIT\.`)
)

// Every generated file in the repository must have a go:generate line, and be what that line writes.
func TestGeneratedFilesAreFresh(t *testing.T) {
	var generated, covered []string
	err := filepath.WalkDir(absolute("../.."), func(path string, entry fs.DirEntry, err error) error {
		if path == absolute("../../bench/generated") {
			return fs.SkipDir // the benchmarks write and check these themselves
		}
		if err != nil || filepath.Ext(path) != ".go" || entry.IsDir() {
			return err
		}
		source, err := os.ReadFile(path)
		if generatedLine.Match(source) {
			generated = append(generated, path)
		}
		for _, directive := range buildDirective.FindAllSubmatch(source, -1) {
			dir, args := filepath.Dir(path), strings.Fields(string(directive[1]))
			if got := (folder{t, dir}).cepgen(append([]string{"build", "--check"}, args...)...); got.status != 0 {
				got.fail("in %s; go generate ./... brings it up to date", dir)
			}
			covered = append(covered, filepath.Join(dir, outputOf(t, args)))
		}
		return err
	})
	if err != nil || len(generated) == 0 {
		t.Fatalf("found %d generated files: %v", len(generated), err)
	}
	for _, path := range generated {
		if !slices.Contains(covered, path) {
			t.Errorf("no go:generate line writes %s", path)
		}
	}
}

func outputOf(t *testing.T, args []string) string {
	flags := newBuildCommand().Flags()
	if err := flags.Parse(args); err != nil {
		t.Fatal(err)
	}
	return (&buildFlags{output: flags.Lookup("output").Value.String()}).outputPath(flags.Arg(0))
}
