package cluster

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"sync"
	"time"
)

// service is a supervisor's work for one namespace.
type service struct {
	*supervisor
	d        *deployment // once it is connected
	absences absences
	offered  chan storedRules

	mutex    sync.Mutex
	told     answer
	verdicts map[string]*judgement // by the name of an offer

	built    *Built // of the submission builtOf
	builtOf  string
	plan     intake // of the version planned
	planned  int
	child    *child
	finished *child    // the last whose inputs came to their end
	failed   time.Time // the version that told.Runs names
}

type judgement struct {
	verdict *verdict // nil while it is built
	built   *Built
	asked   time.Time
}

func (s *supervisor) newService(name namespace) *service {
	const offersAtOnce = 16
	v := &service{supervisor: s, d: &deployment{name: name, say: s.say}, offered: make(chan storedRules, offersAtOnce), verdicts: map[string]*judgement{}}
	if s.namespace == everyNamespace {
		v.d.say = func(format string, args ...any) { s.say("%s: %s", name, fmt.Sprintf(format, args...)) }
	}
	v.told = answer{Process: s.self, Agent: s.name, State: "waiting", Partitions: s.partitions, Agents: s.agents}
	return v
}

// answer starts on an offer that is new.
func (v *service) answer(c call) answer {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	a := v.told
	if a.Offer = c.Offer.Name; a.Offer == "" {
		return a
	}
	if v.verdicts[a.Offer] == nil {
		select {
		case v.offered <- c.Offer:
			v.verdicts[a.Offer] = new(judgement)
		default:
			return a
		}
	}
	v.verdicts[a.Offer].asked, a.Verdict = time.Now(), v.verdicts[a.Offer].verdict
	return a
}

// judge builds the offers in turn, until ctx ends.
func (v *service) judge(ctx context.Context) {
	v.mutex.Lock()
	clear(v.verdicts) // of an earlier connection
	v.mutex.Unlock()
	for {
		select {
		case offer := <-v.offered:
			result := new(verdict)
			built, err := v.buildStored(ctx, offer)
			if err == nil && v.role == Agent {
				result, err = v.judgeInputs(built)
			}
			if ctx.Err() != nil { // that is no verdict on the rules
				return
			} else if err != nil {
				v.d.say("cannot run the rules that were offered: %v", err)
				built, result = nil, &verdict{Failure: clip(err.Error())}
			}
			v.mutex.Lock()
			v.verdicts[offer.Name] = &judgement{result, built, time.Now()}
			maps.DeleteFunc(v.verdicts, func(_ string, j *judgement) bool { return j.verdict != nil && time.Since(j.asked) > time.Minute })
			v.mutex.Unlock()
		case <-ctx.Done():
			return
		}
	}
}

func clip(text string) string { return strings.ToValidUTF8(text[:min(len(text), longestFailure)], "") }

func (v *service) buildStored(ctx context.Context, stored storedRules) (*Built, error) {
	s, err := v.d.loadSubmission(ctx, stored)
	if err != nil {
		return nil, err
	}
	return v.build(ctx, s)
}

// program returns that of a version. It is at hand unless the supervisor has missed the offer.
func (v *service) program(ctx context.Context, of *version) (built *Built, err error) {
	if v.builtOf == of.Stored.Name {
		return v.built, nil
	}
	v.mutex.Lock()
	if offered := v.verdicts[of.Stored.Name]; offered != nil {
		built, offered.built = offered.built, nil
	}
	v.mutex.Unlock()
	if built == nil {
		built, err = v.buildStored(ctx, of.Stored)
	}
	if err == nil {
		v.built, v.builtOf = built, of.Stored.Name
	}
	return built, err
}

// tell sets what the answers say.
func (v *service) tell(number int, state string, problem error) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	before := v.told
	if v.told.Runs, v.told.State, v.told.Problem = number, state, ""; problem != nil {
		v.told.Problem, v.failed, v.builtOf = clip(problem.Error()), time.Now(), "" // the cache may have lost it
	}
	switch {
	case problem != nil && v.told.Problem != before.Problem:
		v.d.say("cannot run version %d: %v", number, problem)
	case problem == nil && (number != before.Runs || state != before.State):
		v.d.say("version %d: %s", number, state)
	}
}

// rests reports whether a version has failed too lately to be tried again.
func (v *service) rests(number int) bool {
	return v.told.Runs == number && v.told.Problem != "" && time.Since(v.failed) < retryAfter
}

// persist is run for one of many namespaces, whose faults are not the others'.
func (v *service) persist(ctx context.Context) {
	for pause := time.Duration(0); sleep(ctx, pause); pause = retryAfter {
		if _, err := v.run(ctx); err != nil && ctx.Err() == nil {
			v.tell(v.told.Runs, "failed", err)
		}
	}
}

// run returns once ctx ends, or the process is to.
func (v *service) run(ctx context.Context) (status int, err error) {
	d := v.d
	if d.link, err = v.connect(ctx, d.say, true); err != nil {
		return 0, err
	}
	defer d.link.Conn.Close()
	d.useReserve()
	notifier, err := d.listen()
	if err != nil {
		return 0, err
	}
	if v.absences.members, err = d.watchMembers(""); err != nil {
		return 0, err
	}
	ctx, stop := context.WithCancel(ctx)
	var judging sync.WaitGroup
	defer judging.Wait()
	defer stop()
	judging.Go(func() { v.judge(ctx) })
	defer v.stopChild()
	for told := false; ; {
		changed, pause := notifier.next(versionsNotice), manifestPoll
		m, seq, err := d.readManifest(ctx)
		switch {
		case err != nil:
		case m.Versions != nil:
			if err = v.step(ctx, &m, seq); len(m.Versions) > 1 {
				pause = callEvery
			}
		case seq == 0 && v.told.Runs != 0:
			v.stopChild()
			v.planned, v.finished = 0, nil
			v.tell(0, "waiting, since the deployment has been deleted", nil)
		case seq != 0 && !told:
			told = true
			d.say("the deployment was made with rule files, and does not hold their text; submit them, and this process will run them")
		}
		if err != nil {
			return 0, err
		}
		var ended <-chan struct{}
		if v.child != nil {
			ended = v.child.ended
		}
		select {
		case <-changed:
		case <-time.After(pause):
		case <-ended:
			if status, last := v.childEnded(ctx); last {
				return status, nil
			}
		case <-ctx.Done():
			return v.stopChild(), context.Cause(ctx)
		}
	}
}

func (v *service) step(ctx context.Context, m *manifest, seq uint64) error {
	if m.latest().settled() || v.absences.polls == nil {
		v.absences.polls = map[string]int{}
	}
	if !m.latest().settled() {
		_, err := v.d.settle(ctx, m, seq, func(agent string) bool {
			if agent == v.name && v.child != nil {
				return v.child.process == nil // a program leaves for itself
			}
			return v.absences.isDown(agent)
		})
		if err != nil {
			return err
		}
	} else if v.role == Worker {
		if retired, err := v.d.retire(ctx, m, seq); retired || err != nil {
			return err // its own notice wakes it
		}
	}
	if v.role == Agent {
		return v.followAsAgent(ctx)
	}
	return v.followAsWorker(ctx)
}
