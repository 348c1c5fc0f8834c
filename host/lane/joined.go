package lane

import (
	"fmt"

	"github.com/cepgen/cepgen/runtime/decode"
)

// countJoined notes the rows of a chunk that a stray quote may have made of several.
func (l *Lane) countJoined(j decode.Joined) {
	if l.joined.Rows > 0 {
		l.joined.Rows += j.Rows
	} else if l.joined = j; l.Kind.IsLive() { // the summary may be months away
		l.sayJoined()
	}
}

func (l *Lane) sayJoined() {
	j, more := l.joined, ""
	if j.Rows == 0 {
		return
	} else if j.Rows > 1 {
		more = fmt.Sprintf(" (and %d more like it)", j.Rows-1)
	}
	l.set.Say("%s:%d: a quote joins lines %d to %d into one row, though they look like rows of their own%s; if quotes are plain text in this table, pass --quote=false",
		l.Name, j.First, j.First, j.Last, more)
}
