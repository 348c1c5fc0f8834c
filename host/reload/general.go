package reload

// Runs from before an edit may not fit the strategy that the new text allows. The rules are then built again
// with --general for those queries. Each later reload tries the fast strategy first.

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/cepgen/cepgen/runtime/snapshot"
)

// misfits returns the queries that a refusal asks to have built with --general.
func misfits(err error) []string {
	if refused, ok := errors.AsType[*refusal](err); ok {
		return refused.Misfits
	}
	if changed, ok := errors.AsType[*snapshot.ChangedError](err); ok && changed.Misfits {
		return changed.Queries
	}
	return nil
}

// generalized returns an Origin that builds what a refusal asks for, unless that cannot help.
func (o Origin) generalized(refusal error) (_ Origin, helps bool) {
	more := slices.DeleteFunc(slices.Clone(misfits(refusal)), func(query string) bool { return slices.Contains(o.General, query) })
	o.General = slices.Concat(o.General, more)
	return o, o.Command != nil && len(more) > 0
}

// arguments are those of Command, with the queries that need it as --general.
func (o Origin) arguments() []string {
	args := slices.Clone(o.Command[1:])
	if o.General == nil {
		return args
	}
	return slices.Insert(args, slices.Index(args, "run")+1, "--general="+strings.Join(o.General, ","))
}

// StartAgain replaces a first process that could not resume, and so has read no input, if another build can.
// It returns otherwise.
func (r *Reloader) StartAgain(ctx context.Context, refusal error) {
	o, helps := r.Origin.generalized(refusal)
	if !helps {
		return
	}
	var err error
	if o.Build, _, _, err = o.build(ctx); err == nil {
		signal.Ignore(syscall.SIGHUP) // which lasts until the program is ready for one
		o.Asked = len(r.asked) > 0
		_ = syscall.Exec(o.Path, append(os.Args[:1:1], o.Args...), append(os.Environ(), o.Environ()...)) // the refusal says what to do
	}
}
