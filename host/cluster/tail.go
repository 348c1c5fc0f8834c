package cluster

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/cepgen/cepgen/host"
	"github.com/cepgen/cepgen/host/cluster/journal"
)

// remindAfter is how long tail waits in silence for the end before it says what it waits for.
const remindAfter = 10 * time.Second

// tail reads the matches, those of each partition in the order in which they were committed.
type tail struct {
	*deployment
	print func(journal.Batch) error
	// finished, if set, reports whether a partition has come far enough for tail to stop.
	finished func(c *commit) bool
	patient  bool // nobody waits for that, so it does not say what keeps it
	embedded bool // in run --cluster, whose rules never change

	notifier   *notifier
	reader     journal.CommittedReader
	next       map[string]cursor // by subject
	unfinished int               // the place of a partition that had not finished at the last check
	missing    bool              // some matches have expired
	complete   bool              // every partition has finished, and nothing has been read since
	totals     counts            // of all partitions, once complete
}

func (d *deployment) newTail(print func(journal.Batch) error) (t *tail, err error) {
	t = &tail{deployment: d, print: print, next: map[string]cursor{}}
	t.reader.Reader = journal.Reader{Stream: d.out(), Filter: d.name.subject("out", "matches", ">")}
	t.reader.Writer = func(subject string) journal.Writer {
		id, valid := t.writerOf(subject)
		if !valid {
			return journal.Writer{}
		}
		return journal.Writer{Records: d.name.commit(id), Committed: func(ctx context.Context) (uint64, error) {
			c, _, err := d.readCommit(ctx, id)
			return c.Reports, err
		}}
	}
	t.notifier, err = d.listen()
	return t, err
}

// writerOf takes any partition, since later rules may have more.
func (t *tail) writerOf(subject string) (id partitionID, valid bool) {
	return parsePartition(strings.TrimPrefix(subject, t.name.subject("out", "matches", "")))
}

// place returns where the batches of a subject go on.
func (t *tail) place(subject string) cursor { return cmp.Or(t.next[subject], cursor{Number: 1}) }

// skipOld passes over the matches that have been committed so far.
func (t *tail) skipOld(ctx context.Context) error {
	// Whatever is committed after this record is also after it in the stream.
	latest, err := t.out().Last(ctx, t.name.subject("out", ">"))
	if err != nil {
		return err
	}
	t.reader.Seq = latest.Seq
	for _, id := range t.everyPartition() {
		c, seq, err := t.readCommit(ctx, id)
		if err != nil {
			return err
		}
		t.next[t.name.matches(id)] = cursor{c.Reports + 1, seq}
	}
	return nil
}

// run returns nil once every partition has finished.
func (t *tail) run(ctx context.Context) error {
	var pace poller
	for active, checked := time.Now(), (time.Time{}); ; {
		notified := t.notifier.next(matchesNotice)
		found, err := t.poll(ctx)
		if err != nil {
			return err
		}
		if found {
			pace.found()
			if active = time.Now(); !t.reader.AtEnd {
				continue
			}
		}
		// A silence may be the end, or a fault.
		if thorough := time.Since(checked) >= checkSilenceEvery; thorough || t.finished != nil {
			if thorough {
				checked = time.Now()
			}
			if t.complete, err = t.check(ctx, thorough); t.complete || err != nil {
				return err
			}
		}
		if t.finished != nil && !t.patient && time.Since(active) > remindAfter {
			t.remind(ctx)
			active = time.Now().Add(time.Minute)
		}
		if !pace.wait(ctx, notified, longestPoll) {
			return context.Cause(ctx)
		}
	}
}

// poll prints the next matches, and reports whether there were any.
func (t *tail) poll(ctx context.Context) (found bool, err error) {
	t.complete = false
	batches, err := t.reader.Fetch(ctx)
	if err != nil {
		return false, err
	}
	return len(batches) > 0, t.take(ctx, batches)
}

func (t *tail) take(ctx context.Context, batches []journal.Batch) error {
	for i, b := range batches {
		at := t.place(b.Subject)
		if _, valid := t.writerOf(b.Subject); !valid || b.Number < at.Number {
			continue
		}
		if b.Number > at.Number {
			if again, err := t.gap(ctx, b.Subject, b.Number); again || err != nil {
				for _, unprinted := range batches[i:] {
					t.reader.Rewind(unprinted.From)
				}
				return err
			}
		}
		if err := t.print(b); err != nil {
			return err
		}
		t.next[b.Subject] = cursor{b.Number + 1, b.To}
	}
	return nil
}

// gap looks for the batches of a subject that should have come before one of that number. If the
// leader has them, they are to be read again.
func (t *tail) gap(ctx context.Context, subject string, number uint64) (again bool, err error) {
	at := t.place(subject)
	holds, err := t.out().Holds(ctx, subject, at.Seq, at.Number)
	if holds || err != nil {
		t.reader.Rewind(at.Seq)
		return true, err
	}
	if !t.missing {
		t.say("some matches have expired or been deleted from the stream %s, starting on %s", t.out().Name, subject)
	}
	t.missing, t.next[subject] = true, cursor{number, at.Seq}
	return false, nil
}

// check reports whether all partitions have finished, and all their matches have been read. Unless
// it is to be thorough in looking for faults, it stops at the first that has not.
func (t *tail) check(ctx context.Context, thorough bool) (done bool, err error) {
	done, t.totals = t.finished != nil, counts{}
	if thorough && !t.embedded {
		if t.manifest, _, err = t.readManifest(ctx); err != nil {
			return false, err
		}
	}
	all, current, latest := t.everyPartition(), t.manifest, firstVersion
	if t.Versions != nil {
		current, latest = t.as(t.latest()), t.latest().Number
		done = done && len(t.Versions) == 1
	}
	for i := range all {
		id := all[(t.unfinished+i)%len(all)]
		c, _, err := t.readCommit(ctx, id)
		if err != nil {
			return false, err
		}
		if c.Failure != "" {
			return false, fmt.Errorf("partition %s has stopped: %s", id, c.Failure)
		}
		t.totals.add(c.Counts)
		if subject := t.name.matches(id); t.place(subject).Number <= c.Reports {
			return false, t.checkUnread(ctx, subject, c.Reports)
		}
		if done && id.group < len(current.Groups) && id.index < current.width(id.group) && (c.Rules != latest || !t.finished(&c)) {
			if done = false; !thorough {
				t.unfinished += i
				break
			}
		}
	}
	if done && !thorough && !t.embedded { // there may be a later version
		return t.check(ctx, true)
	}
	return done, nil
}

// checkUnread finds a gap that no later batch shows.
func (t *tail) checkUnread(ctx context.Context, subject string, committed uint64) error {
	latest, err := t.out().Last(ctx, subject)
	if err == nil && latest.Seq < max(t.reader.Seq, 1) {
		_, err = t.gap(ctx, subject, committed+1)
	}
	return err
}

// agents returns the latest checkpoint of each agent. Their list may have grown since tail joined.
func (t *tail) agents(ctx context.Context) (map[string]checkpoint, error) {
	var m manifest
	if _, err := readRecord(ctx, t.state(), t.manifestSubject(), &m); err != nil {
		return nil, err
	}
	all := map[string]checkpoint{}
	for _, name := range m.Agents {
		c := newCheckpoint()
		if _, err := readIfPresent(ctx, t.in(name), t.name.checkpoint(name), &c); err != nil {
			return nil, err
		}
		all[name] = c
	}
	return all, nil
}

// remind says what keeps the end from coming.
func (t *tail) remind(ctx context.Context) {
	agents, err := t.agents(ctx)
	if err != nil {
		return // the next request will meet the same fault
	}
	known := len(agents)
	maps.DeleteFunc(agents, func(_ string, c checkpoint) bool { return c.Drained })
	switch {
	case known == 0:
		t.say("waiting for the first agent")
	case len(agents) > 0:
		t.say("waiting for these agents to finish with --drain: %s", strings.Join(slices.Sorted(maps.Keys(agents)), ", "))
	default:
		t.say("waiting for the workers")
	}
}

// summarize tells the figures of the whole deployment, and returns the exit status.
func (t *tail) summarize(ctx context.Context, stderr io.Writer) (int, error) {
	agents, err := t.agents(ctx)
	if err != nil {
		return 0, err
	}
	var events uint64
	late := t.totals.Late
	t.tellLateMatches()
	for _, name := range slices.Sorted(maps.Keys(agents)) {
		c := agents[name]
		if events, late = events+c.accepted(), late+c.Late; c.Late > 0 {
			t.say("matches may be missing or false: the agent %s left out %d late events; %s", name, c.Late, c.lateRemedy())
		}
	}
	fmt.Fprintf(stderr, "%d events, %d matches, %d suppressed, %d late, %d keyless, %d runs evicted\n",
		events-min(events, uint64(t.totals.Late)), t.totals.Matches, t.totals.Suppressed, late, t.totals.Keyless, t.totals.Evicted)
	if t.totals.Lacking > 0 {
		t.say("%s", describeLacking(t.totals.Lacking))
	}
	if t.missing || late > 0 || t.totals.Lacking > 0 || t.totals.Evicted > 0 {
		return host.ExitPartial, nil
	}
	return host.ExitOK, nil
}

func (t *tail) tellLateMatches() {
	if t.totals.Late > 0 {
		t.say("%d events were too late for a query that reads their UNORDERED matches; use --lateness where they are read", t.totals.Late)
	}
}
