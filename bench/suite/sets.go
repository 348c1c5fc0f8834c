package suite

import (
	"fmt"
	"math/rand/v2"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/cepgen/cepgen/host/setfile"
	"github.com/cepgen/cepgen/runtime/sets"
)

const setEntries = 1_000_000

func nthDomain(n int) string { return fmt.Sprintf("host-%d.example.com", n) }

func nthAddress(n int) netip.Addr {
	n *= 2039 // spread over the whole space
	return netip.AddrFrom4([4]byte{byte(n >> 24), byte(n >> 16), byte(n >> 8), byte(n)})
}

// largeSets times a million entries. They have the even numbers, so half of the lookups find one.
func largeSets(matchers) {
	dir, err := os.MkdirTemp("", "cepgen-sets")
	check(err)
	defer os.RemoveAll(dir)
	load := func(d *sets.Declared, head string, line func(n int) string) (*sets.Set, float64) {
		var text strings.Builder
		text.WriteString(head)
		for i := range setEntries {
			text.WriteString(line(2*i) + "\n")
		}
		path := filepath.Join(dir, d.Name)
		check(os.WriteFile(path, []byte(text.String()), 0o600))
		began := time.Now()
		content, _, err := setfile.Read(d, path)
		check(err)
		d.StartWith(content)
		return &sets.Start([]*sets.Declared{d})[0], time.Since(began).Seconds()
	}
	t := NewTable("A million entries", "set", "load s", "ns/lookup", "Go map's ns/lookup", "time / map's")
	text := []sets.Column{{Name: "id", Kind: sets.String, Path: []string{"id"}}}

	s, took := load(&sets.Declared{Name: "strings", Columns: text}, "", nthDomain)
	raceLookups(t, "strings", took, nthDomain, s.HasString)
	s, took = load(&sets.Declared{Name: "addresses", Columns: []sets.Column{{Kind: sets.Network}}}, "", func(n int) string { return nthAddress(n).String() })
	raceLookups(t, "addresses", took, nthAddress, s.HasIP)
	s, took = load(&sets.Declared{Name: "networks", Columns: []sets.Column{{Kind: sets.Network}}}, "", func(n int) string { return nthAddress(n).String() + "/24" })
	raceLookups(t, "networks", took, nthAddress, s.HasIP)
	limit := sets.Column{Name: "limit", Kind: sets.Float, Path: []string{"limit"}}
	s, took = load(&sets.Declared{Name: "table", Table: true, Columns: append(text, limit)}, "id,limit\n", func(n int) string { return nthDomain(n) + ",9.5" })
	raceLookups(t, "table, from CSV", took, nthDomain, func(key string) bool { return s.ByString(key).Found() && s.ByString(key).Float(1) > 9 })
	s, took = load(&sets.Declared{Name: "globs", Columns: text, Patterns: []sets.Pattern{{Syntax: sets.Glob}}}, "", func(n int) string { return "*" + nthDomain(n) })
	raceLookups(t, "globs", took, nthDomain, func(key string) bool { return s.FitsAny(0, key) })
	t.Print()
	check(timeSetBuild(dir))
}

// raceLookups sets has against a map of the same keys, and checks each of its answers.
func raceLookups[K comparable](t Table, name string, load float64, nth func(int) K, has func(K) bool) {
	const lookups, rounds = 300_000, 3
	members := make(map[K]bool, setEntries)
	for i := range setEntries {
		members[nth(2*i)] = true
	}
	dice := rand.New(rand.NewPCG(1, 2))
	keys, want := make([]K, lookups), make([]bool, lookups)
	for i := range keys {
		n := dice.IntN(2 * setEntries)
		keys[i], want[i] = nth(n), n%2 == 0
	}
	best := [2]time.Duration{time.Hour, time.Hour}
	for range rounds {
		for side, find := range []func(K) bool{has, func(key K) bool { return members[key] }} {
			began := time.Now()
			for i, key := range keys {
				if find(key) != want[i] {
					check(fmt.Errorf("%s: the wrong answer for %v", name, key))
				}
			}
			best[side] = min(best[side], time.Since(began))
		}
	}
	t.Row(name, load, float64(best[0])/lookups, float64(best[1])/lookups, float64(best[0])/float64(best[1]))
}

// timeSetBuild builds the file of strings in.
func timeSetBuild(dir string) error {
	rules, tool := filepath.Join(dir, "rules.ceq"), ""
	err := os.WriteFile(rules, []byte("EVENT A { ts time, s string } SET listed string FILE 'strings' PATTERN A(s IN listed)"), 0o600)
	if err == nil {
		tool, err = call("go", "tool", "-n", "cepgen")
	}
	if err != nil {
		return err
	}
	t := NewTable("Building a million strings in", "step", "s")
	for i, command := range [][]string{{tool, "build", rules, "--package", "rules"}, {"go", "build", filepath.Join(dir, "rules_ceq.go")}} {
		began := time.Now()
		if _, err := call(command[0], command[1:]...); err != nil {
			return err
		}
		t.Row([]string{"cepgen build", "go build"}[i], time.Since(began).Seconds())
	}
	t.Print()
	return nil
}
