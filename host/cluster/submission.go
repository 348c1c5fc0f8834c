package cluster

import (
	"context"
	"fmt"
	"math"

	"github.com/cepgen/cepgen/host"
	"github.com/cepgen/cepgen/host/cluster/journal"
	"github.com/cepgen/cepgen/runtime/sets"
)

// Submission is what a process needs to build the program of one version. It is a record of any size.
type Submission struct {
	versioned
	Sources []Source `json:"sources"`
	Limits  Limits   `json:"limits"`
	// Lineages keeps its groups apart as those of the version before were: see package topology.
	Lineages    map[string]int `json:"lineages,omitempty"`
	General     []string       `json:"general,omitempty"` // the queries that need that strategy for their old runs
	Fingerprint string         `json:"fingerprint"`
	Queries     [][]string     `json:"queries"`        // of each group
	Sets        []string       `json:"sets,omitempty"` // those whose entries are stored beside it, in order
}

func (*Submission) format() int { return latestFormat }

// Source is a query file.
type Source struct {
	Name string `json:"name"`
	Text []byte `json:"text"`
}

// Limits are those that the submitter gave the compiler.
type Limits struct {
	Size    int `json:"size"`
	Depth   int `json:"depth"`
	Queries int `json:"queries"`
	Repeat  int `json:"repeat"`
	And     int `json:"and"`
}

// Built is the program of a submission, on this machine.
type Built struct {
	Path string
	// Inputs are all that it declares, and Reads names those that it reads. The EVENT declarations have no name.
	Inputs []host.Input
	Reads  []string
}

// Builder compiles a submission. Several goroutines call it at once.
type Builder func(context.Context, *Submission) (*Built, error)

// storedRules names a submission in the stream of state.
type storedRules struct {
	Name string `json:"name,omitempty"`
	Seq  uint64 `json:"seq"`
}

func (n namespace) rules(name, part string) string { return n.subject("state", "rules", name, part) }

// store writes under a new name, so it harms nothing unless the manifest then names it.
func (d *deployment) store(ctx context.Context, s *Submission, entries []string) (stored storedRules, err error) {
	err = d.link.Retry(ctx, func() (err error) {
		stored.Name = uniqueName()
		stored.Seq, err = d.state().Put(ctx, journal.Batch{Subject: d.name.rules(stored.Name, "text"), Number: 1, Data: encodeRecord(s)})
		for i := 0; i < len(entries) && err == nil; i++ {
			_, err = d.state().Put(ctx, journal.Batch{Subject: d.name.rules(stored.Name, fmt.Sprint("set", i+1)), Number: 1, Data: []byte(entries[i])})
		}
		if err != nil {
			d.discard(ctx, stored)
		}
		return err
	})
	return stored, err
}

// discard removes a submission that has been refused. If it cannot, the next change does.
func (d *deployment) discard(ctx context.Context, stored storedRules) {
	_ = d.state().Trim(context.WithoutCancel(ctx), d.name.rules(stored.Name, "*"), math.MaxInt64)
}

func (d *deployment) loadSubmission(ctx context.Context, stored storedRules) (*Submission, error) {
	data, err := d.load(ctx, "the text of the rules", d.name.rules(stored.Name, "text"), stored.Seq)
	if err != nil {
		return nil, err
	}
	s := new(Submission)
	return s, decodeRecord(data, s)
}

// loadSets gives a program the entries that were submitted with it, in place of the files that it names.
func (d *deployment) loadSets(ctx context.Context, declared []*sets.Declared) error {
	s, err := d.loadSubmission(ctx, d.own.Stored)
	if err != nil {
		return err
	}
	for i, name := range s.Sets {
		at, err := sets.Find(declared, name)
		if err != nil {
			return err
		}
		entries, err := d.load(ctx, fmt.Sprint("the content of the ", declared[at]), d.name.rules(d.own.Stored.Name, fmt.Sprint("set", i+1)), d.own.Stored.Seq)
		if err != nil {
			return err
		}
		declared[at].File, declared[at].Entries = "", string(entries)
	}
	return nil
}
