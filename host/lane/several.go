package lane

import (
	"github.com/cepgen/cepgen/host/console"
	"github.com/cepgen/cepgen/runtime/decode"
)

// severalCounts counts, for each field, the records in which it found more than the one value that it took.
type severalCounts struct {
	fields  []decode.Several // in the order first met
	records map[[2]string]int64
}

func (s *Set) countSeveral(l *Lane, found []decode.Several) {
	c := &s.several
	for _, f := range found {
		key := [2]string{f.Event, f.Field}
		if c.records == nil {
			c.records = map[[2]string]int64{}
		}
		if c.records[key]++; c.records[key] > 1 {
			continue
		}
		if c.fields = append(c.fields, f); l.Kind.IsLive() { // the summary may be months away
			s.saySeveral(f)
		}
	}
}

func (s *Set) saySeveral(f decode.Several) {
	s.Say("%s: field %s found several values in %s, and took the first; declare it as []%s to read them all, or pick one with [1] in its path",
		f.Event, f.Field, console.Count(s.several.records[[2]string{f.Event, f.Field}], "record", "records"), f.Type)
}
