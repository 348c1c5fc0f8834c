package rulesets

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// DataVariable names the folder of public data, which is no part of the project.
const DataVariable = "CEPGEN_DATA"

// HaveS1 reports whether LoadS1 has a folder to look in.
func HaveS1() bool { return os.Getenv(DataVariable) != "" }

// S1 is SigmaHQ's rules for the creation of Windows processes, with sample events.
type S1 struct {
	Text    string
	Queries []string // their names: R, and the rule's id without its hyphens
	Lines   [][]byte
	Want    []string // the matches on Lines, each as "n query", sorted
	Archive string   // the path of the rules as Sigma has them
}

var queryName = regexp.MustCompile(`(?m)^QUERY (\w+)`)

// LoadS1 reads the folder of public data.
func LoadS1() (S1, error) {
	dir := filepath.Join(os.Getenv(DataVariable), "sigma")
	text, textErr := os.ReadFile(filepath.Join(dir, "s1.ceq"))
	lines, linesErr := os.ReadFile(filepath.Join(dir, "s1.jsonl"))
	want, wantErr := os.ReadFile(filepath.Join(dir, "s1.want"))
	s := S1{Text: string(text), Lines: slices.Collect(bytes.Lines(lines)), Archive: filepath.Join(dir, "rules.tar.gz")}
	s.Want = slices.Sorted(strings.SplitSeq(strings.TrimSpace(string(want)), "\n"))
	for _, found := range queryName.FindAllStringSubmatch(s.Text, -1) {
		s.Queries = append(s.Queries, found[1])
	}
	return s, errors.Join(textErr, linesErr, wantErr)
}

// Spell writes matches as Want has them.
func (s S1) Spell(matches []Match) (lines []string) {
	for _, m := range matches {
		lines = append(lines, fmt.Sprint(m.X, " ", s.Queries[m.Query]))
	}
	slices.Sort(lines)
	return lines
}

// Recombined returns n lines that all differ, so that neither caches nor branch predictors learn
// the samples. Each has one sample's process, another's parent, and a number on its command line.
func (s S1) Recombined(n int) ([][]byte, error) {
	samples := make([][]member, len(s.Lines))
	for i, line := range s.Lines {
		var err error
		if samples[i], err = members(line); err != nil {
			return nil, fmt.Errorf("s1.jsonl:%d: %w", i+1, err)
		}
	}
	rng := rand.New(rand.NewPCG(6, 6))
	lines := make([][]byte, n)
	for i := range lines {
		line := fmt.Appendf(nil, `{"ts": %d, "n": %[1]d`, i)
		for _, ofParent := range []bool{false, true} {
			for _, m := range samples[rng.IntN(len(samples))] {
				if m.name == "ts" || m.name == "n" || strings.HasPrefix(m.name, "Parent") != ofParent {
					continue
				}
				line = fmt.Appendf(line, ", %q: %s", m.name, m.value)
				if m.name == "CommandLine" && m.value[0] == '"' {
					line = fmt.Appendf(line[:len(line)-1], ` %d"`, rng.IntN(1_000_000))
				}
			}
		}
		lines[i] = append(line, "}\n"...)
	}
	return lines, nil
}

type member struct {
	name  string
	value json.RawMessage
}

// members keeps an object's order, and the spelling of its values.
func members(object []byte) (all []member, err error) {
	d := json.NewDecoder(bytes.NewReader(object))
	if _, err := d.Token(); err != nil {
		return nil, err
	}
	for d.More() {
		name, err := d.Token()
		m := member{name: fmt.Sprint(name)}
		if err := errors.Join(err, d.Decode(&m.value)); err != nil {
			return nil, err
		}
		all = append(all, m)
	}
	return all, nil
}
