package drive

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/cepgen/cepgen/runtime"
	"github.com/cepgen/cepgen/runtime/operate"
	"github.com/cepgen/cepgen/runtime/runner"
)

// Survey is the Query of the lines that show a matcher's state as a key is about to be forgotten.
const Survey = "survey"

// Forgetting is a key to forget, before one of a script's calls.
type Forgetting struct {
	Call  int
	Name  string
	Value any
}

type operable interface {
	QueryStats() []runtime.QueryStats
	OpenRuns(string, any, ...any) ([]operate.OpenRun, error)
	Forget(string, any, ...any) error
}

// shard puts a runner before m, if the job asks for it. Calls then still go to m.
func (p *player) shard(m Matcher) {
	if len(p.Shards) == 0 {
		return
	}
	count := p.Shards[p.starts%len(p.Shards)]
	p.starts++
	p.runner = runner.NewSharded(m, count, runner.Options{EventTime: true, KeepHeld: true})
	if got, reason := p.runner.Shards(); got != count {
		panic(reason)
	}
}

// unshard ends any runner.
func (p *player) unshard() {
	if p.runner != nil {
		ctx, cancel := context.WithCancel(context.Background())
		cancel()
		p.result(p.runner.Run(ctx))
		p.runner = nil
	}
}

func (p *player) forget(m Matcher) {
	f, o := p.Forget, m.(operable)
	before, listErr := o.OpenRuns(f.Name, f.Value)
	p.note(Survey, fmt.Sprint(o.QueryStats()))
	for _, run := range before {
		p.note(Survey, fmt.Sprint(run))
	}
	err := o.Forget(f.Name, f.Value)
	if after, _ := o.OpenRuns(f.Name, f.Value); after != nil {
		panic(fmt.Sprint("a key that was forgotten has runs: ", after))
	}
	p.result(errors.Join(listErr, err))
}

// noteRemoved keeps the counters of the queries that only old has, since the totals of m still include them.
func (p *player) noteRemoved(old, m Matcher) {
	kept := m.(operable).QueryStats()
	for _, q := range old.(operable).QueryStats() {
		if !slices.ContainsFunc(kept, func(k runtime.QueryStats) bool { return k.Name == q.Name }) {
			p.removed.Add(q)
		}
	}
}

// checkQueryCounts panics unless the counters of the queries add up to the matcher's.
func (p *player) checkQueryCounts(m Matcher) {
	sum := p.removed
	for _, q := range m.(operable).QueryStats() {
		sum.Add(q)
	}
	if n := m.Stats(); sum.Matches != n.Matches || sum.Suppressed != n.Suppressed || sum.Evicted != n.Evicted {
		panic(fmt.Sprintf("the queries have %+v, and the matcher %+v", sum, n))
	}
}
