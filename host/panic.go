package host

import (
	"fmt"
	"runtime/debug"
)

// panicked is a panic in a matcher, which means in a Go function that a query calls.
type panicked struct {
	value any // whatever was given to panic
	stack []byte
}

// caught describes what recover has returned. It must be called while the stack is still there.
func caught(value any) *panicked {
	if p, ok := value.(*panicked); ok {
		return p
	}
	return &panicked{value, debug.Stack()}
}

// survive turns a panic into the execution's error, after writing the matches that came before it. No
// checkpoint follows, since the matcher stopped halfway through an event.
func (r *execution) survive(err *error) {
	value := recover()
	if value == nil {
		return
	}
	p := caught(value)
	r.out.flush()
	r.report.print("%s", p.stack)
	failure := fmt.Errorf("a panic ended the matching: %v", p.value)
	if s := r.pushing.source; s != nil {
		failure = fmt.Errorf("a panic ended the matching at %s:%d: %v", s.name, r.pushing.line, p.value)
	}
	if lost := r.targets.flush(r.out.err); lost != nil {
		failure = fmt.Errorf("%w; %w", failure, lost)
	}
	if *err = failure; r.checkpointer != nil {
		*err = fmt.Errorf("%w. The last checkpoint is good, and a mended program resumes from it", failure)
	}
}
