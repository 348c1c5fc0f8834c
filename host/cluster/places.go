package cluster

// An agent's checkpoint holds its places in the inputs as package host writes them. Other rules can outdate some.

import (
	"bytes"
	"fmt"
	"io"
	"slices"

	"github.com/cepgen/cepgen/host/clock"
	"github.com/cepgen/cepgen/host/cluster/journal"
	hostsource "github.com/cepgen/cepgen/host/source"
	"github.com/cepgen/cepgen/host/state"
)

func (c *checkpoint) savedInputs() *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(c.Inputs), 0, int64(len(c.Inputs)))
}

func (c *checkpoint) editInputs(edit func(*state.State)) error {
	if c.Inputs == nil {
		return nil
	}
	saved, _, err := state.Decode(c.savedInputs())
	if err != nil {
		return journal.Final(fmt.Errorf("the places of an agent: %w", err))
	}
	edit(saved)
	var edited bytes.Buffer
	err = saved.Encode(&edited, func(io.Writer) error { return nil })
	c.Inputs = edited.Bytes()
	return err
}

// retireInputs lets a file be left half read if the rules no longer name it.
func (a *agent) retireInputs(saved *state.State) {
	for i, in := range saved.Inputs {
		submitted := slices.Contains(a.now.Taken, in.Name)
		if !slices.ContainsFunc(a.inputs, func(b hostsource.Binding) bool { return b.Input == in.Name && (!submitted || b.Key() == in.Key) }) {
			saved.Inputs[i].Ended = true
		}
	}
}

// restartTime is for rules that are withdrawn. The next may have events of any time, and read their
// addresses from the start. The agent's own inputs go on.
func (c *checkpoint) restartTime() error {
	taken, fresh := c.Taken, newCheckpoint()
	c.Latest, c.Newest, c.Floor, c.Raised, c.Input, c.Drained, c.Taken = fresh.Latest, fresh.Newest, fresh.Floor, fresh.Raised, 0, false, nil
	return c.editInputs(func(saved *state.State) {
		saved.Newest, saved.Quiet = clock.NoTime, state.Quiet{}
		saved.Inputs = slices.DeleteFunc(saved.Inputs, func(in state.Input) bool { return slices.Contains(taken, in.Name) })
		for i := range saved.Inputs {
			saved.Inputs[i].Pace = state.Pace{}
		}
	})
}
