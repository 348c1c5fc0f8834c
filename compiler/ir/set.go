package ir

import "slices"

// Set is a SET or a TABLE. Like a Param, it can be replaced between events.
type Set struct {
	Name   string
	Pos    Pos
	Table  bool
	Fields []*Field // the first is the key, and the only one of a SET
	// File is where its entries are still to be read from. Without one, Entries has them, as package
	// runtime/sets spells them.
	File, Entries string

	Lookups []*Lookup // those that queries make
}

// Lookup is the second operand of OpLookup, and says what is asked about the first. With neither a
// Field nor a Match, that is whether it is in the set. Equal lookups are one pointer.
type Lookup struct {
	Set   *Set
	Field *Field // of the row with that key, or null if there is none
	Match Op     // whether it fits the items, as patterns of this operator
}

// Lookup returns the one Lookup of s with these members.
func (s *Set) Lookup(field *Field, match Op) *Lookup {
	wanted := Lookup{s, field, match}
	if i := slices.IndexFunc(s.Lookups, func(l *Lookup) bool { return *l == wanted }); i >= 0 {
		return s.Lookups[i]
	}
	s.Lookups = append(s.Lookups, &wanted)
	return &wanted
}

// Matches lists the ways in which queries read the items as patterns, each by its operator for ANY.
func (s *Set) Matches() (ops []Op) {
	for _, l := range s.Lookups {
		if match := l.Match.Info().Match; match != nil && !slices.Contains(ops, match.Any) {
			ops = append(ops, match.Any)
		}
	}
	return ops
}

// Word is what a message calls s.
func (s *Set) Word() string {
	if s.Table {
		return "table"
	}
	return "set"
}

// Steps lists the names that lead to a field of a table.
func (f *Field) Steps() (names []string) {
	if f.Path == nil {
		return []string{f.Name}
	}
	for _, step := range f.Path.Steps {
		names = append(names, step.Name)
	}
	return names
}

func (l *Lookup) Type() Type {
	if l.Field != nil {
		return l.Field.Type
	}
	return Type{Kind: Bool}
}

func (p *printer) lookup(subject Expr, l *Lookup, around Precedence) {
	name := FormatName(l.Set.Name)
	if l.Field != nil {
		p.WriteString(name + "[")
		p.expr(subject, 0)
		p.WriteString("]." + FormatName(l.Field.Name))
		return
	}
	if BindsTest <= around {
		p.WriteByte('(')
		defer p.WriteByte(')')
	}
	switch p.expr(subject, BindsTest); {
	case l.Match == NoOp:
		p.WriteString(" IN set(" + name + ")")
	case l.Match.NeedsAll():
		p.WriteString(" " + l.Match.String() + " ALL " + name)
	default:
		p.WriteString(" " + l.Match.String() + " ANY " + name)
	}
}
