package suite

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"

	"github.com/cepgen/cepgen/bench/cost"
	"github.com/cepgen/cepgen/bench/rulesets"
	"github.com/cepgen/cepgen/compiler/sigma"
	"github.com/cepgen/cepgen/internal/buildcache"
)

// sigmaCorpus builds all of SigmaHQ's rules as a user would, and runs them on a recorded log.
func sigmaCorpus(matchers) {
	if !rulesets.HaveS1() {
		fmt.Printf("\nSigma: skipped, since %s names no folder of public data.\n", rulesets.DataVariable)
		return
	}
	dir, err := os.MkdirTemp("", "cepgen-sigma")
	check(err)
	defer os.RemoveAll(dir)
	corpus, err := rulesets.UnpackCorpus(dir)
	check(err)
	check(os.Setenv(buildcache.EnvDir, filepath.Join(dir, "cache")))
	defer os.Unsetenv(buildcache.EnvDir)
	for name, pkg := range map[string]string{"cepgen.exe": "cmd/cepgen", cost.Meter: "bench/meter"} {
		_, err := call("go", "build", "-o", filepath.Join(dir, name), "github.com/cepgen/cepgen/"+pkg)
		check(err)
	}
	program := buildCorpus(dir, corpus)
	runCorpus(program, corpus.Log)
}

// buildCorpus returns the path of a standalone program.
func buildCorpus(dir string, corpus rulesets.Corpus) string {
	cepgen := func(args ...string) cost.Cost {
		c, _, err := cost.Of(dir, append([]string{filepath.Join(dir, "cepgen.exe")}, args...)...)
		check(err)
		return c
	}
	files, err := sigma.Read([]string{corpus.Rules}, 0)
	check(err)
	translation, err := sigma.Translate(files, sigma.Options{})
	check(err)
	for _, refusal := range translation.Refused { // or each command would end with status 1
		check(os.Remove(refusal.File))
	}
	// A rule that is new each time keeps Go's cache from supplying the matcher.
	fresh := fmt.Appendf(nil, "title: Fresh\nlogsource: {product: windows, service: security}\ndetection: {new: {Stamp: %d}, condition: new}", time.Now().UnixNano())
	check(os.WriteFile(filepath.Join(dir, "fresh.yml"), fresh, 0o666))
	program := filepath.Join(dir, "sigma.exe")
	cepgen("build", "--sigma", "fresh.yml", "--exe", program) // compiles the libraries

	t := NewTable(fmt.Sprintf("Building SigmaHQ's rules: %d translated, %d refused", translation.Translated, len(translation.Refused)), "command", "CPU s", "peak MiB")
	row := func(name string, args ...string) {
		c := cepgen(append(args, "--sigma", "fresh.yml", "--sigma", corpus.Rules)...)
		t.Row(name, c.CPU, c.Peak)
	}
	row("run, on no input", "run")
	row("the same again", "run")
	row("check", "check")
	row("build --exe, which has --report too", "build", "--exe", program)
	t.Print()
	return program
}

func runCorpus(program, log string) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	text, err := os.ReadFile(log)
	check(err)
	var alerts []byte
	ours, rival := math.Inf(1), math.Inf(1)
	for range config.rounds {
		cmd := exec.Command(program, log, "--workers", "1")
		cmd.Env = append(cmd.Environ(), "GOMAXPROCS=1")
		began := time.Now()
		alerts, err = cmd.Output()
		check(err)
		between := time.Now()
		check(unmarshalLines(nil)(text))
		ours, rival = min(ours, between.Sub(began).Seconds()), min(rival, time.Since(between).Seconds())
	}
	t := NewTable("Those rules on one core: a whole process, its start included, at its best",
		"records", "MB", "alerts", "cepgen s", "json.Unmarshal s", "time / Unmarshal's")
	t.Row(bytes.Count(text, []byte("\n")), float64(len(text))/1e6, bytes.Count(alerts, []byte("\n")), ours, rival, ours/rival)
	t.Print()
}
