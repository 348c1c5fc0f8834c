package match

import (
	"fmt"
	"runtime/debug"
)

// panicked is a panic in a matcher, which means in a Go function that a query calls.
type panicked struct {
	value any // whatever was given to panic
	stack []byte
}

func caught(value any) *panicked {
	if p, ok := value.(*panicked); ok {
		return p
	}
	return &panicked{value, debug.Stack()}
}

// Panicked describes what recover has returned, and gives the stack. It must be called while that is still there.
func (d *Driver) Panicked(value any) (stack []byte, err error) {
	p := caught(value)
	if d.lane != nil {
		return p.stack, fmt.Errorf("a panic ended the matching at %s: %v", d.lane.Locate(d.line), p.value)
	}
	return p.stack, fmt.Errorf("a panic ended the matching: %v", p.value)
}
