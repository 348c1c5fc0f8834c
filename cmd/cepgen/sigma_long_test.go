//go:build long

package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cepgen/cepgen/bench/rulesets"
	"github.com/cepgen/cepgen/compiler/sigma"
)

type sigmaAlert struct {
	Match struct{ Origin, EventRecordID string }
	Meta  struct{ ID string }
}

func TestThePublicSigmaRules(t *testing.T) {
	if !rulesets.HaveS1() {
		t.Skip(rulesets.DataVariable + " names no folder of public data")
	}
	f := newFolder(t)
	corpus, err := rulesets.UnpackCorpus(f.dir)
	f.check(err)
	checkAllAreTranslated(f, corpus)

	s1, err := rulesets.LoadS1()
	f.check(err)
	var marked strings.Builder
	for n, line := range s1.Lines {
		fmt.Fprintf(&marked, `{"Channel": "Microsoft-Windows-Sysmon/Operational", "EventID": 1, "EventRecordID": %d, %s`, n, line[1:])
	}
	f.write("s1.jsonl", marked.String())
	var samples []string
	f.check(filepath.WalkDir(corpus.Samples, func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".json" || filepath.Ext(path) == ".evtx" {
			samples = append(samples, path)
		}
		return err
	}))

	ran := f.cepgen(append([]string{"run", "--sigma", corpus.Rules, "s1.jsonl", corpus.Log}, samples...)...).exits(1, " 0 bad, 0 late")
	var onS1 []string
	silent := slices.Clone(samples)
	for line := range strings.Lines(ran.stdout) {
		var alert sigmaAlert
		f.check(json.Unmarshal([]byte(line), &alert))
		if origin := alert.Match.Origin; origin == "s1.jsonl" {
			onS1 = append(onS1, alert.Match.EventRecordID+" R"+strings.ReplaceAll(alert.Meta.ID, "-", ""))
		} else if filepath.Base(origin) == alert.Meta.ID+filepath.Ext(origin) {
			silent = slices.DeleteFunc(silent, func(path string) bool { return path == origin })
		}
	}
	if len(samples) == 0 || len(silent) > 0 {
		t.Errorf("of %d samples, these did not fire their rules: %q", len(samples), silent)
	}
	if slices.Sort(onS1); !slices.Equal(onS1, s1.Want) {
		t.Errorf("the matches differ from s1.want:\n%s", cmp.Diff(s1.Want, onS1))
	}
}

func checkAllAreTranslated(f folder, corpus rulesets.Corpus) {
	files, err := sigma.Read([]string{corpus.Rules}, 0)
	f.check(err)
	translation, err := sigma.Translate(files, sigma.Options{})
	f.check(err)
	if translation.Translated+len(translation.Refused) != len(files) {
		f.Errorf("of %d rules, %d are translated and %d refused", len(files), translation.Translated, len(translation.Refused))
	}
	others := slices.DeleteFunc(translation.Refused, func(r sigma.Refusal) bool { return strings.Contains(r.Cause, "placeholder") })
	if len(others) > translation.Translated/100 {
		f.Errorf("over 1%% of the rules without placeholders are refused: %q", others)
	}
}
