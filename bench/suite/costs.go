package suite

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/cepgen/cepgen/bench/cost"
)

// buildFolder holds this program, the matchers and the meter.
func buildFolder() string {
	self, err := os.Executable()
	check(err)
	return filepath.Dir(self)
}

// printBuilds shows what some rule sets took to build.
func printBuilds(title string, names ...string) (builds []cost.Build) {
	t := NewTable(title, "rule set", "KiB of Go", "generate CPU s", "compile CPU s", "CPU s", "peak MiB")
	for _, name := range names {
		var b cost.Build
		report, err := os.ReadFile(filepath.Join(buildFolder(), cost.BuildFile(name)))
		check(err)
		check(json.Unmarshal(report, &b))
		t.Row(name, b.KiB, b.Generate.CPU, b.Compile.CPU, b.Total().CPU, b.Total().Peak)
		builds = append(builds, b)
	}
	t.Print()
	return builds
}

// Reader names the program that only counts a rule set's matches in a file of JSON lines.
func Reader(ruleSet string) string { return ruleSet + ".exe" }

// readAlone runs a rule set's Reader, which must find so many matches.
func readAlone(ruleSet string, text []byte, matches int) cost.Cost {
	input := filepath.Join(buildFolder(), "input.jsonl")
	check(os.WriteFile(input, text, 0o600))
	defer os.Remove(input)
	c, printed, err := cost.Of(buildFolder(), "./"+Reader(ruleSet), input)
	check(err)
	if printed != fmt.Sprint(matches) {
		log.Fatalf("%s: a process of its own found %s matches, and not %d", ruleSet, printed, matches)
	}
	return c
}
