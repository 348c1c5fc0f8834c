package main

import (
	"strings"
	"testing"
)

const sigmaRules = `title: Known host
level: high
logsource: {product: app}
detection: {s: {url|contains|expand: '%hosts%'}, condition: s}
---
title: Minor
level: low
logsource: {product: app}
detection: {s: {url: '*'}, condition: s}
---
title: Broken
logsource: {product: app}
detection:
  s: {url|sideways: x}
  condition: s
`

const brokenRule = `rules.yml:14: "Broken" is not translated: .*"sideways" is no modifier`

func TestTheSigmaExamplePrintsItsMatches(t *testing.T) {
	t.Parallel()
	top := folder{t, absolute("../..")}
	top.cepgen("run", "--sigma", "examples/sigma/rules.yml", "examples/sigma/events.jsonl").exits(0).prints(top.read("examples/sigma/matches.txt"))
}

func TestRunGoesOnWithoutARefusedSigmaRule(t *testing.T) {
	t.Parallel()
	f := newFolder(t, "sigma/rules.yml", sigmaRules, "hosts.txt", "# ours\nexample.com\n", "in.jsonl", `{"ts": 1, "url": "http://EXAMPLE.com/"}`+"\n"+`{"ts": 2, "url": "x"}`)
	f.cepgen("run", "--sigma", "sigma", "in.jsonl", "--logsource", "product=app", "--min-level", "high", "--set", "hosts=hosts.txt").
		exits(1, brokenRule, "1 refused, 1 left out", "2 events, 1 match,", "1 Sigma rule or file was not translated").mentions(`"title":"Known host"`)
}

func TestSigmaOnOtherCommands(t *testing.T) {
	f := newFolder(t, "rules.yml", sigmaRules, "mine.ceq", "-- my work")
	f.cepgen("import", "sigma", "rules.yml", "-o", "out.ceq").exits(1, brokenRule, "placeholder %hosts% needs values").prints("")
	f.cepgen("check", "out.ceq").exits(0)
	f.cepgen("import", "sigma", "rules.yml").exits(1).prints(f.read("out.ceq"))
	f.cepgen("import", "sigma", "rules.yml", "-o", "mine.ceq").exits(2, "mine.ceq was not written by cepgen")
	f.cepgen("check", "--sigma", "rules.yml").exits(1, brokenRule)
	f.cepgen("explain", "--sigma", "rules.yml").exits(1).mentions("Minor")
	if f.cepgen("build", "--sigma", "rules.yml").exits(1); !strings.Contains(f.read("sigma_ceq.go"), "MinorRuleMatch") {
		t.Error("build wrote no matcher for the rule that is translated")
	}

	f.cepgen("check", "--sigma", "rules.yml", "--status", "stable").exits(2, "no Sigma rule is left")
	f.cepgen("check", "--sigma", "rules.yml", "--min-level", "grave").exits(2, "none of informational")
	f.cepgen("check", "--sigma", "rules.yml", "--logsource", "aws").exits(2, "product=NAME")
	f.cepgen("check", "out.ceq", "--min-level", "high").exits(2, "need --sigma")
	f.write("map.yml", "sources:\n  - fields:\n      User: 'a/['")
	f.cepgen("check", "--sigma", "rules.yml", "--map", "map.yml").exits(2, `map.yml:3: "a/\["`)
}
