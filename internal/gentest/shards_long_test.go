//go:build long

package gentest

import (
	"cmp"
	"flag"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/gentest/drive"
	"github.com/cepgen/cepgen/internal/oracle"
	"github.com/cepgen/cepgen/internal/random"
	"github.com/cepgen/cepgen/internal/script"
	"github.com/cepgen/cepgen/nfa"
	"github.com/cepgen/cepgen/nfa/plan"
)

var shardSeeds = flag.Int("shardseeds", 4, "how many seeds TestShardsAndForgetting tries, from -seed on")

// shardCheck is a job, and what it must give.
type shardCheck struct {
	seed   uint64
	source random.Source
	job    drive.Job
	want   []script.Line
}

// TestShardsAndForgetting holds shards to the plain evaluator, for as many of each seed's queries as can be
// sharded together. After a key is forgotten, the matches must be those of a stream that never had it.
func TestShardsAndForgetting(t *testing.T) {
	var seeds []uint64
	for seed := range uint64(*shardSeeds) {
		seeds = append(seeds, *firstSeed+seed)
	}
	queries, lines, surveyed := 0, 0, 0
	for batch := range slices.Chunk(seeds, seedsPerBinary) {
		var units []Unit
		var checks []shardCheck
		for _, seed := range batch {
			c := random.New(seed, *streams)
			tr := trial{seed: seed, source: shardable(c.Source), scripts: c.Scripts}
			if len(tr.source.Queries) == 0 {
				continue
			}
			if _, err := tr.prepare(); err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
			queries += len(tr.program.Queries)
			checks = append(checks, tr.shardChecks(len(units))...)
			units = append(units, Unit{tr.program, nfa.Options{Large: seed%2 == 1}})
		}
		binary, err := Build(t.TempDir(), units)
		if err != nil {
			t.Fatal(err)
		}
		var jobs []drive.Job
		for _, c := range checks {
			jobs = append(jobs, c.job)
		}
		results, err := binary.Run(jobs)
		if err != nil {
			t.Fatal(err)
		}
		var survey []script.Line
		for i, c := range checks {
			got, want := c.comparable(results[i]), c.comparable(c.want)
			lines += len(want)
			if own := where(results[i], func(l script.Line) bool { return l.Query == drive.Survey }); c.job.Shards == nil {
				survey, surveyed = own, surveyed+len(own)-1
			} else if c.job.Forget != nil { // shards must show what one matcher has just shown
				got, want = append(got, own...), append(want, survey...)
			}
			if diff := gocmp.Diff(want, got); diff != "" {
				t.Fatalf("-seed %d -shardseeds 1, shards %v, forgetting %+v:\n%s\n%.3000s", c.seed, c.job.Shards, c.job.Forget, c.source, diff)
			}
		}
	}
	if t.Logf("%d queries, %d lines, %d runs forgotten", queries, lines, surveyed); lines == 0 || surveyed == 0 {
		t.Error("that is too little")
	}
}

func where(lines []script.Line, wanted func(script.Line) bool) []script.Line {
	return slices.DeleteFunc(slices.Clone(lines), func(l script.Line) bool { return !wanted(l) })
}

func keysOf(p *ir.Program) *plan.Keys { return plan.Build(nfa.Build(p, nfa.Options{})).Keys }

// shardable picks queries that can be sharded together, the later ones first, since they read others.
func shardable(all random.Source) (some random.Source) {
	const most = 12
	var names []string
	for _, q := range slices.Backward(all.Queries) {
		more := all.Only(append(slices.Clip(names), q.Name)...)
		if p, err := more.Compile(); err == nil && keysOf(p).Obstacle == "" {
			names, some = append(names, q.Name), more
		}
		if len(names) == most {
			break
		}
	}
	return some
}

func (tr trial) shardChecks(unit int) (checks []shardCheck) {
	dice, keys := rand.New(rand.NewPCG(tr.seed, 0)), keysOf(tr.program)
	for i, s := range tr.scripts {
		if limited(s) {
			continue
		}
		add := func(job drive.Job, want []script.Line) {
			job.Matcher, job.Script = unit, s
			checks = append(checks, shardCheck{tr.seed, tr.source, job, want})
		}
		add(drive.Job{Shards: []int{3, 2, 1, 5}}, tr.want[i])
		add(drive.Job{Shards: []int{2, 4}, Unsettled: true}, tr.want[i])
		for range 3 {
			forget, without := forgetting(dice, keys, s)
			if forget == nil {
				continue
			}
			if want, err := oracle.Play(tr.program, without, budget); err == nil {
				add(drive.Job{Forget: forget}, want)
				add(drive.Job{Forget: forget, Shards: []int{3, 2}}, want)
			}
		}
	}
	return checks
}

// forgetting picks the key of some event, to be forgotten right after it. It also returns the script in which that
// key's events up to then only move time.
func forgetting(dice *rand.Rand, keys *plan.Keys, s script.Script) (*drive.Forgetting, script.Script) {
	at := dice.IntN(len(s.Calls))
	last := s.Calls[at]
	i := slices.IndexFunc(keys.Values, func(v *plan.KeyValue) bool {
		return v.Event.Name == last.Event && slices.Contains(keys.ShardBy, v.Domain) && last.Fields[v.Name()] != ""
	})
	if i < 0 || at == len(s.Calls)-1 {
		return nil, s
	}
	key, byEvent := keys.Values[i], map[string]*plan.KeyValue{}
	for _, v := range keys.Values {
		if _, plain := v.Expr.(*ir.FieldRef); v.Domain == key.Domain && v.Event.Query == nil {
			if byEvent[v.Event.Name] = v; !plain {
				return nil, s
			}
		}
	}
	text := last.Fields[key.Name()]
	forget := &drive.Forgetting{Call: at + 1, Name: key.Event.Name + "." + key.Name(), Value: text}
	if kind := key.Expr.Type().Kind; kind == ir.Int {
		forget.Value, _ = strconv.ParseInt(text, 10, 64)
	} else if kind != ir.String {
		return nil, s
	}
	s.Calls = slices.Clone(s.Calls)
	for i, c := range s.Calls[:at+1] {
		if v := byEvent[c.Event]; v != nil && c.Fields[v.Name()] == text {
			time, _ := strconv.ParseInt(c.Fields[v.Event.Time.Name], 10, 64)
			s.Calls[i] = script.Call{Method: script.AdvanceTo, Time: time * max(int64(v.Event.Time.Type.Unit), 1)}
		}
	}
	return forget, s
}

// comparable leaves out what may differ: the order of matches within a call, the call itself if shards are left to run,
// and all up to the forgetting of a key, which the closing counts cover too.
func (c shardCheck) comparable(lines []script.Line) []script.Line {
	lines = where(lines, func(l script.Line) bool {
		f := c.job.Forget
		return f == nil || l.Call >= f.Call && l.Query != drive.Survey && !strings.HasPrefix(l.Text, "events=") || l.Query == "" && len(lines) == 1 && l.Call == 0
	})
	for i := range lines {
		if c.job.Unsettled {
			lines[i].Call = 0
		}
	}
	slices.SortFunc(lines, func(a, b script.Line) int {
		return cmp.Or(cmp.Compare(a.Call, b.Call), cmp.Compare(a.Query, b.Query), cmp.Compare(a.Text, b.Text))
	})
	return append([]script.Line{}, lines...)
}
