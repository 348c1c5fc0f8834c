// Bench measures generated code beside the floor, which is code tuned by hand for one query.
//
//	go run ./bench [flags] [section ...]
//
// It generates the matchers afresh and links them into one program with the floor. That program
// times rivals in turn, several times over, and fails if their matches differ.
package main

//go:generate go run . -update generated

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/cepgen/cepgen/bench/rulesets"
	"github.com/cepgen/cepgen/bench/suite"
	"github.com/cepgen/cepgen/internal/gentest"
)

func main() {
	log.SetFlags(0)
	suite.Flags()
	keep := flag.String("keep", "", "build in this `folder` and leave it, for go tool pprof")
	update := flag.String("update", "", "only rewrite the checked-in matchers in this `folder`")
	flag.Parse()
	sections, err := suite.Choose(flag.Args())
	switch {
	case err != nil:
	case *update != "":
		err = writeCheckedIn(*update)
	default:
		err = run(sections, *keep)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(sections []suite.Section, dir string) (err error) {
	if dir == "" {
		if dir, err = os.MkdirTemp("", "cepgen-bench"); err != nil {
			return err
		}
		defer os.RemoveAll(dir)
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return err
	}
	m, err := gentest.NewModule(dir)
	if err != nil {
		return err
	}
	var names []string
	for _, s := range sections {
		names = append(names, s.Needs...)
	}
	slices.Sort(names)
	if err := build(m, slices.Compact(names)); err != nil {
		return err
	}
	args := []string{}
	flag.Visit(func(f *flag.Flag) {
		if f.Name != "keep" {
			args = append(args, "-"+f.Name+"="+f.Value.String())
		}
	})
	cmd := exec.Command(filepath.Join(dir, "bench.exe"), append(args, flag.Args()...)...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return cmd.Run()
}

func build(m gentest.Module, names []string) error {
	if _, err := m.Go("build", "github.com/cepgen/cepgen/bench/suite", "github.com/cepgen/cepgen/runtime/..."); err != nil {
		return err
	}
	var small, large []string
	for _, name := range names {
		if _, found := rulesets.Find(name); found {
			large = append(large, name)
		} else {
			small = append(small, name)
		}
	}
	if len(small) > 0 {
		if err := buildMatchers(m, small); err != nil {
			return err
		}
	}
	feeds, err := buildRuleSets(m, large)
	if err != nil {
		return err
	}
	source, err := render(mainTemplate, append(small, feeds...))
	if err == nil {
		err = m.Write("main.go", source)
	}
	if err == nil {
		_, err = m.Go("build", "-o", "bench.exe", ".")
	}
	return err
}

// buildMatchers prints how long each matcher takes to generate and to compile.
func buildMatchers(m gentest.Module, names []string) error {
	table := suite.NewTable("Building", "matcher", "KiB of Go", "generate s", "compile s")
	for _, name := range names {
		began := time.Now()
		files, err := generate(name)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		generated := time.Now()
		if err := write(m, files); err != nil {
			return err
		}
		if _, err := m.Go("build", "./"+name); err != nil {
			return err
		}
		table.Row(name, len(files[matcherFile(name)])/1024, generated.Sub(began).Seconds(), time.Since(generated).Seconds())
	}
	table.Print()
	return nil
}

func write(m gentest.Module, files map[string][]byte) error {
	for path, data := range files {
		if err := m.Write(path, data); err != nil {
			return err
		}
	}
	return nil
}

// checkedIn lists the matchers that the Go benchmarks use.
var checkedIn = []string{"w1", "w2", "w3", "w4"}

func writeCheckedIn(dir string) error {
	for _, name := range checkedIn {
		files, err := generate(name)
		if err == nil {
			err = write(gentest.Module{Dir: dir}, files)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
