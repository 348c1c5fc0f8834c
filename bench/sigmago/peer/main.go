// Peer times sigma-go on one core. Package sigmago describes its input and output.
package main

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/bradleyjkemp/sigma-go"
	"github.com/bradleyjkemp/sigma-go/evaluator"
)

type job struct {
	Archive        string
	Queries        []string
	Samples, Timed [][]byte
	Rounds         int
	Patience       time.Duration
}

type result struct {
	Version string
	Rules   int
	Matches []string
	Times   []float64
}

func main() {
	log.SetFlags(0)
	runtime.GOMAXPROCS(1)
	var j job
	check(json.NewDecoder(os.Stdin).Decode(&j))
	r := result{Version: version()}

	// A rule that it cannot evaluate is left out, and so costs it no time.
	var rules []*evaluator.RuleEvaluator
	samples := decode(j.Samples)
	for _, rule := range load(j.Archive, j.Queries) {
		if found, err := matches(rule, samples); err == nil {
			rules, r.Matches = append(rules, rule), append(r.Matches, found...)
		}
	}
	r.Rules = len(rules)

	events := decode(j.Timed)
	for first := time.Now(); len(r.Times) < j.Rounds && time.Since(first) < j.Patience; {
		began := time.Now()
		for _, event := range events {
			for _, rule := range rules {
				_, err := rule.Matches(context.Background(), event)
				check(err)
			}
		}
		r.Times = append(r.Times, float64(time.Since(began))/float64(len(events)))
	}
	check(json.NewEncoder(os.Stdout).Encode(r))
}

func queryName(rule sigma.Rule) string { return "R" + strings.ReplaceAll(rule.ID, "-", "") }

// load makes an evaluator for each rule. A bundle from ForRules is no faster: in this version it
// builds an index, but evaluates each rule without it.
func load(archive string, queries []string) (rules []*evaluator.RuleEvaluator) {
	file, err := os.Open(archive)
	check(err)
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	check(err)
	for files := tar.NewReader(unzipped); ; {
		header, err := files.Next()
		if err == io.EOF {
			return rules
		}
		check(err)
		if !strings.HasSuffix(header.Name, ".yml") {
			continue
		}
		text, err := io.ReadAll(files)
		check(err)
		if rule, err := sigma.ParseRule(text); err == nil && slices.Contains(queries, queryName(rule)) {
			rules = append(rules, evaluator.ForRule(rule))
		}
	}
}

func matches(rule *evaluator.RuleEvaluator, events []map[string]any) (found []string, err error) {
	for _, event := range events {
		r, err := rule.Matches(context.Background(), event)
		if err != nil {
			return nil, err
		}
		if r.Match {
			found = append(found, fmt.Sprint(event["n"], " ", queryName(rule.Rule)))
		}
	}
	return found, nil
}

func decode(lines [][]byte) []map[string]any {
	events := make([]map[string]any, len(lines))
	for i, line := range lines {
		check(json.Unmarshal(line, &events[i]))
	}
	return events
}

func version() string {
	info, _ := debug.ReadBuildInfo()
	i := slices.IndexFunc(info.Deps, func(m *debug.Module) bool { return strings.HasSuffix(m.Path, "/sigma-go") })
	return strings.TrimPrefix(info.Deps[i].Version, "v")
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
