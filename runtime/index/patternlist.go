package index

import "github.com/cepgen/cepgen/runtime"

// PatternList is a long list of patterns that stands outside any index. It is an index of its own,
// with one condition, and with the text as its only subject.
type PatternList struct {
	source Source
	state  runtime.Workspace[State]
}

// NewPatternList takes the index in version 1 of its form.
func NewPatternList(v1 string) *PatternList {
	return &PatternList{source: Source{V1: v1}, state: runtime.NewWorkspace[State]()}
}

// Fits reports whether the condition holds for a text.
func (l *PatternList) Fits(spaces *runtime.Workspaces, text string) bool {
	s := l.state.In(spaces)
	if s.Begin(&l.source); len(s.values) > 0 { // a list with % in it need not look
		s.Text(0, text)
	}
	return len(s.Judge(nil)) > 0
}
