package buildcache

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/cepgen/cepgen/host/state"
)

// ProgramInTurn is Program for processes that all want the same one at the same moment, as those of a cluster
// do. They build one at a time, so all but the first find it done.
func (c *Cache) ProgramInTurn(ctx context.Context, inputs []string, generate func() (Files, error)) (string, error) {
	missing := errors.New("it is yet to be built")
	for ctx.Err() == nil {
		if path, err := c.Program(ctx, inputs, func() (Files, error) { return nil, missing }); err != missing {
			return path, err
		}
		turn, err := state.At(filepath.Join(c.dir, "turn")).Lock() // it waits a moment
		if errors.Is(err, state.ErrLocked) {
			continue
		} else if err == nil { // or else it builds out of turn
			defer turn.Close()
		}
		return c.Program(ctx, inputs, generate)
	}
	return "", context.Cause(ctx)
}
