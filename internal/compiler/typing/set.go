package typing

import (
	"slices"
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/syntax"
)

// Sets gives meaning to the names of sets and tables.
type Sets interface {
	// Find returns a nil set if it was found but has an error.
	Find(syntax.Name) (set *ir.Set, found bool)
	Names() []string
	// Items returns those that a set lists, as written and as checked.
	Items(*ir.Set) ([]syntax.Expr, []ir.Expr)
}

// Item checks one that a set lists. An address or a network is given as a string.
func (c *Checker) Item(e syntax.Expr, kind ir.Kind) *ir.Const {
	value := c.Value(e)
	if value != nil && kind == ir.IP {
		if text, ok := c.literalText(value, e, "an address or a network"); ok {
			return &ir.Const{T: stringType, String: c.network(e.At(), text)}
		}
		return nil
	} else if value != nil {
		value = c.As(e.At(), "this set", value, ir.Type{Kind: kind})
	}
	constant, ok := value.(*ir.Const)
	if value != nil && (!ok || constant.Null) {
		c.Report.Errorf(e.At(), "an item of a set must be a constant, and not null")
	}
	return constant
}

// setOperation checks x IN set, x GLOB ANY set and its kin, and table[x].field.
func (c *Checker) setOperation(e *syntax.Operation) (result ir.Expr, found bool) {
	word, quantifier, _ := strings.Cut(e.Op, " ")
	match := textMatches[word]
	var subject, named syntax.Expr
	switch {
	case e.Op == "[]":
		named, subject = e.Args[0], e.Args[1]
	case e.Op == "IN NAME", match != ir.NoOp && quantifier != "":
		subject, named = e.Args[0], e.Args[1]
	default:
		return nil, false
	}
	var set *ir.Set
	ref, isName := named.(*syntax.Ref)
	if isName && len(ref.Parts) == 1 && c.Sets != nil {
		set, found = c.Sets.Find(ref.Parts[0])
	}
	switch {
	case !found && (match != ir.NoOp || e.Members != nil && isName && len(ref.Parts) == 1 && (c.Go == nil || !c.Go.IsField(c, ref.String()))):
		note := c.Report.Errorf(named.At(), "this must be the name of a %s", (&ir.Set{Table: e.Members != nil}).Word())
		if isName && c.Sets != nil {
			note.Suggest(ref.String(), c.Sets.Names())
		}
		return nil, true
	case set == nil:
		return nil, found
	case quantifier == "ALL":
		match = match.Info().Match.All
	}
	key, lookup := c.operand(subject), c.lookup(e, set, match)
	if key == nil || lookup == nil {
		return nil, true
	}
	if key = c.As(subject.At(), set.Word()+" "+set.Name, key, set.Fields[0].Type); key == nil {
		return nil, true
	}
	return apply(ir.OpLookup, lookup.Type(), key, lookup), true
}

// lookup returns nil after an error.
func (c *Checker) lookup(e *syntax.Operation, set *ir.Set, match ir.Op) *ir.Lookup {
	var names []string
	for _, f := range set.Fields {
		names = append(names, f.Name)
	}
	switch written, items := c.Sets.Items(set); {
	case e.Op == "[]" && !set.Table:
		c.Report.Errorf(e.At(), "%s is a set, and has no rows", set.Name).Hintf("write x IN %s", set.Name)
	case e.Op == "[]" && e.Members == nil:
		c.Report.Errorf(e.At(), "this is a whole row, where a value is needed").Hintf("write %s[key].%s", set.Name, names[len(names)-1])
	case len(e.Members) > 1:
		c.Report.Errorf(e.Members[1].Pos, "a table's field has no fields of its own")
	case e.Op == "[]" && !slices.Contains(names, e.Members[0].Text):
		c.Report.Errorf(e.Members[0].Pos, "%s has no field %s", set.Name, e.Members[0].Text).Suggest(e.Members[0].Text, names).Choices("its fields are", names)
	case e.Op == "[]":
		return set.Lookup(set.Fields[slices.Index(names, e.Members[0].Text)], ir.NoOp)
	case match == ir.NoOp:
		return set.Lookup(nil, ir.NoOp)
	case set.Table || set.Fields[0].Type.Kind != ir.String:
		c.Report.Errorf(e.Args[1].At(), "%s needs a set of strings, which %s is not", e.Op, set.Name)
	case slices.Contains(set.Matches(), match.Info().Match.Any) || c.checkPatterns(match, written, items):
		return set.Lookup(nil, match)
	}
	return nil
}
