package match

import "github.com/cepgen/cepgen/runtime/sets"

// ReplaceSet gives a set or a table of a settled stage a new content, in each of its matchers.
func ReplaceSet(s Stage, name string, content *sets.Content) {
	switch s := s.(type) {
	case *Shards:
		for _, one := range s.all {
			ReplaceSet(one.matcher, name, content)
		}
	case *Reporting:
		ReplaceSet(s.Matcher, name, content)
		ReplaceSet(s.Reporter, name, content)
	case interface {
		NamedSet(name string) (*sets.Set, error)
	}:
		if set, err := s.NamedSet(name); err == nil {
			set.Replace(content)
		}
	}
}
