package cluster

import (
	"context"
	"fmt"
	"io"

	"github.com/cepgen/cepgen/runtime"
)

// Withdraw ends the rules of a namespace. Their matches stay.
func (f *Flags) Withdraw(ctx context.Context, stderr io.Writer) error {
	d, err := f.connectSoon(ctx, (&command{stderr: stderr}).say)
	if err != nil {
		return err
	}
	defer d.link.Conn.Close()
	c, err := f.newClient(d)
	for settled := false; !settled && err == nil; { // so that it has heard who runs
		_, settled, err = c.roll.call(ctx, storedRules{})
	}
	for err == nil {
		var number int
		if number, err = c.withdraw(ctx); number != 0 {
			_, err = c.awaitForce(ctx, number, false)
			break
		}
	}
	return err
}

// withdraw returns the number of the version that has no rules, or 0 if it must try again.
func (c *client) withdraw(ctx context.Context) (int, error) {
	m, seq, err := c.awaitSettled(ctx)
	switch {
	case err != nil:
		return 0, err
	case seq == 0:
		return 0, fmt.Errorf("%w in the namespace %q", errNoDeployment, c.name)
	case m.Versions == nil:
		return 0, fmt.Errorf("the deployment in the namespace %q was made with rule files: stop its processes, or first submit those files", c.name)
	case m.latest().withdrawn():
		return m.latest().Number, nil
	}
	if err := c.checkChangeable(&m); err != nil {
		return 0, err
	}
	m.add(version{Leavers: m.closeRoll(), Stored: storedRules{Seq: seq}})
	m.Readers = nil
	written, err := c.writeManifest(ctx, &m, seq)
	return runtime.Pick(written, m.latest().Number, 0), err
}
