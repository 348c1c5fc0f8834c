package cluster

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"testing"
)

func TestWhoMayJoin(t *testing.T) {
	rules := &Topology{Rules: "these", ReadsZone: true, Groups: []Group{{Keyed: true}}}
	agent := func(name string, all ...string) request { return request{agent: name, agents: all} }
	worker := request{starts: true}
	param := func(value string) request {
		return request{starts: true, settings: map[string]string{paramSetting + "n=": value}}
	}
	for _, c := range []struct {
		joiners []request
		refusal string // of the last
	}{
		{[]request{worker, agent("a"), worker, agent("a")}, ""},
		{[]request{agent("b"), agent("a"), worker, agent("a", "a", "b")}, ""},
		{[]request{agent("a", "b", "a"), worker, agent("b")}, ""},
		{[]request{agent("a"), param("1"), worker, param("1")}, ""},
		{[]request{agent("a"), {topology: &Topology{Rules: "others"}}}, "different rules"},
		{[]request{agent("a"), worker, agent("b")}, "b is not among them"},
		{[]request{agent("a", "a", "b"), agent("b", "b", "a")}, "in the same order"},
		{[]request{agent("c"), agent("a", "a", "b")}, "its agents are c, not a,b"},
		{[]request{agent("a"), {partitions: 3}}, "--partitions 8, which cannot change"},
		{[]request{{partitions: mostPartitions + 1}}, "past the limit of 500"},
		{[]request{param("1"), param("2")}, "runs with --param n=1, not 2"},
		{[]request{agent("a"), worker, param("2")}, "runs without --param n=2"},
		{[]request{agent("a"), worker, {settings: map[string]string{zoneSetting: "Asia/Tokyo"}}}, "--timezone UTC, not Asia/Tokyo"},
	} {
		var m manifest
		var err error
		for i, r := range c.joiners {
			if err != nil {
				t.Fatalf("%q: an earlier process is refused: %v", c.refusal, err)
			}
			if r.topology = cmp.Or(r.topology, rules); i == 0 {
				m, err = r.newManifest()
			}
			if err == nil {
				err = m.admit(r)
			}
		}
		if (err == nil) != (c.refusal == "") || !strings.Contains(fmt.Sprint(err), c.refusal) {
			t.Errorf("got %v, want %q", err, c.refusal)
		}
	}
}

func TestANameIsOneTokenOfASubject(t *testing.T) {
	plain, seen := regexp.MustCompile(`^[A-Za-z0-9_~-]+$`), map[string]bool{}
	for _, name := range []string{"a.b", "a~2eb", "a b", "*", ">", "a/b", "é", "\x00", "a_b"} {
		if got := token(name); !plain.MatchString(got) || seen[got] {
			t.Errorf("%q becomes %q", name, got)
		}
		seen[token(name)] = true
	}
}

func TestARecordOfAnotherVersionIsRefused(t *testing.T) {
	for data, want := range map[string]string{
		`{"version":3,"events":"in a new form"}`: "a record of version 3, and this cepgen reads up to version 2",
		`{"version":1,"events":"x"}`:             "damaged",
		`{"version":1`:                           "damaged",
	} {
		if err := decodeRecord([]byte(data), new(checkpoint)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: %v", data, err)
		}
	}
}
