package runtime

import "sync/atomic"

// Workspaces holds the memory that a matcher's expressions work in. What they share between
// matchers, such as a compiled pattern, is a package-level value that never changes.
type Workspaces struct {
	all []any // each Workspace has a type of its own
}

// Workspaces returns those of the matcher that t serves.
func (t *Text) Workspaces() *Workspaces { return &t.workspaces }

// Workspace names a T of which each matcher has its own.
type Workspace[T any] struct{ number int }

var workspaceCount atomic.Int32

// NewWorkspace is for a package-level value: its number is never used again.
func NewWorkspace[T any]() Workspace[T] { return Workspace[T]{int(workspaceCount.Add(1)) - 1} }

// In returns a matcher's T, which starts as the zero value.
func (w Workspace[T]) In(spaces *Workspaces) *T {
	if w.number >= len(spaces.all) {
		spaces.all = append(spaces.all, make([]any, w.number+1-len(spaces.all))...)
	}
	if spaces.all[w.number] == nil {
		spaces.all[w.number] = new(T)
	}
	return spaces.all[w.number].(*T)
}
