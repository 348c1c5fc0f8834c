package cluster

// Submit and status learn of the supervisors by a roll call, which may offer rules to build. Nothing of it is stored.

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
)

const (
	callEvery = 100 * time.Millisecond
	// A caller counts silence in its own calls, so one that was paused does not take the others for dead.
	callsToSettle = 8
	callsToDie    = 50
)

type call struct {
	versioned
	Offer storedRules `json:"offer,omitzero"`
}

type answer struct {
	versioned
	Process string `json:"process"`
	Agent   string `json:"agent,omitempty"` // empty for a worker
	Runs    int    `json:"runs"`            // the version that it is at, or 0
	State   string `json:"state"`
	Problem string `json:"problem,omitempty"` // with that version

	// What its flags ask of the deployment.
	Partitions int      `json:"partitions,omitempty"`
	Agents     []string `json:"agents,omitempty"`

	Offer   string   `json:"offer,omitempty"`
	Verdict *verdict `json:"verdict,omitempty"` // once it has built that
}

// verdict says whether a process can run some rules.
type verdict struct {
	Failure  string            `json:"failure,omitempty"`
	Supplies []string          `json:"supplies,omitempty"` // the inputs that an agent has, or may open
	Refuses  map[string]string `json:"refuses,omitempty"`  // why it may not open the address of others
}

func (a *answer) String() string {
	if a.Agent != "" {
		return "the agent " + a.Agent
	}
	return "the worker " + a.Process
}

func (n namespace) calls() string { return n.subject("live", "call") }

// rollCall gathers the answers of one namespace.
type rollCall struct {
	*deployment
	inbox string

	mutex   sync.Mutex
	calls   int
	answers map[string]heardAnswer // by process
}

type heardAnswer struct {
	answer
	call int
}

// newRollCall listens until the connection closes.
func (d *deployment) newRollCall() (*rollCall, error) {
	// Not an inbox, to which permissions need not let others publish.
	r := &rollCall{deployment: d, inbox: d.name.subject("live", "answer", uniqueName()), answers: map[string]heardAnswer{}}
	_, err := d.link.Conn.Subscribe(r.inbox, func(m *nats.Msg) {
		var a answer
		if decodeRecord(m.Data, &a) == nil {
			r.mutex.Lock()
			defer r.mutex.Unlock()
			r.answers[a.Process] = heardAnswer{a, r.calls}
		}
	})
	return r, err
}

// call asks once, and returns the latest answer of each supervisor that is alive. It reports false until
// there has been time to hear them all.
func (r *rollCall) call(ctx context.Context, offer storedRules) (answers []answer, settled bool, err error) {
	err = r.link.Retry(ctx, func() error {
		if err := r.link.Conn.PublishRequest(r.name.calls(), r.inbox, encodeRecord(&call{Offer: offer})); err != nil {
			return err
		}
		return r.link.Conn.Flush()
	})
	if err != nil {
		return nil, false, err
	}
	if !sleep(ctx, callEvery) {
		return nil, false, context.Cause(ctx)
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.calls++
	maps.DeleteFunc(r.answers, func(_ string, a heardAnswer) bool { return r.calls-a.call > callsToDie })
	for _, process := range slices.Sorted(maps.Keys(r.answers)) {
		answers = append(answers, r.answers[process].answer)
	}
	return answers, r.calls >= callsToSettle, nil
}

// absences decides which agents are down, and so must be made to leave a version. To take a running one
// for down would lose what it has read from a pipe and not yet sent.
type absences struct {
	members *members
	polls   map[string]int // in a row, at callEvery or more, at which each was not alive
}

func (a *absences) isDown(agent string) bool {
	const pollsToBeSure = 20
	beat, alive := a.members.agent(agent)
	if a.polls[agent]++; alive {
		delete(a.polls, agent)
	}
	return beat.Leaving || a.polls[agent] > pollsToBeSure
}
