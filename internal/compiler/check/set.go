package check

import (
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/syntax"
	"github.com/cepgen/cepgen/internal/compiler/typing"
)

var keyTypes = []string{"string", "int", "ip"}

// declaredSet is a set or a table, with any items that it lists.
type declaredSet struct {
	*ir.Set
	written []syntax.Expr
	items   []ir.Expr
}

func (c *checker) declareSets(files []*syntax.File) {
	c.sets = map[string]*declaredSet{}
	for _, file := range files {
		for _, s := range file.Statements {
			switch before := c.report.ErrorCount(); {
			case s.Set != nil && c.isFreeName(s.Set.Name):
				c.addSet(c.checkSet(s.Set), before)
			case s.Table != nil && c.isFreeName(s.Table.Name):
				c.addSet(c.checkTable(s.Table), before)
			}
		}
	}
}

func (c *checker) addSet(s *declaredSet, errorsBefore int) {
	if c.report.ErrorCount() > errorsBefore {
		c.broken[s.Name] = true
		return
	}
	c.sets[s.Name], c.program.Sets = s, append(c.program.Sets, s.Set)
}

// besideQueries finds a file from the folder of the query file that names it.
func (c *checker) besideQueries(name *syntax.Text) string {
	if name.Value == "" || name.Value == "-" {
		c.report.Errorf(name.Pos, "FILE needs the name of a file")
	}
	if filepath.IsAbs(name.Value) {
		return name.Value
	}
	return filepath.Join(filepath.Dir(name.Pos.File), name.Value)
}

func (c *checker) checkSet(s *syntax.Set) *declaredSet {
	typeName := strings.ToLower(s.Type.Text)
	item := &ir.Field{Name: "item", Pos: s.Type.Pos, Type: ir.Type{Kind: fieldKinds[typeName]}}
	set := &declaredSet{Set: &ir.Set{Name: s.Name.Text, Pos: s.Name.Pos, Fields: []*ir.Field{item}}, written: s.Items}
	if !slices.Contains(keyTypes, typeName) {
		c.report.Errorf(s.Type.Pos, "a set cannot hold the type %s", s.Type.Text).Choices("its types are", keyTypes)
		return set
	}
	if s.File != nil {
		set.File = c.besideQueries(s.File)
	}
	var entries strings.Builder
	for _, written := range s.Items {
		value := c.in(constantScope{c, "an item of a set"}).Item(written, item.Type.Kind)
		switch set.items = append(set.items, value); {
		case value == nil:
		case item.Type.Kind == ir.Int:
			entries.WriteString(strconv.FormatInt(value.Int, 10) + "\n")
		case item.Type.Kind == ir.IP:
			entries.WriteString(value.String + "\n")
		default:
			entries.WriteString(strconv.Quote(value.String) + "\n")
		}
	}
	set.Entries = entries.String()
	return set
}

func (c *checker) checkTable(s *syntax.Table) *declaredSet {
	table := &ir.Set{Name: s.Name.Text, Pos: s.Name.Pos, Table: true, File: c.besideQueries(&s.File)}
	if len(s.Fields) == 0 {
		c.report.Errorf(table.Pos, "table %s has no fields", table.Name).Hintf("its first field is its key, as in { id string, limit float }")
	}
	for i, written := range s.Fields {
		switch f := c.checkField(written); {
		case f == nil:
		case f.Type.List || written.Value != nil || !isPlainPath(f.Path):
			c.report.Errorf(f.Pos, "a table's field is one value, found by its name or by a path of names such as credit/limit")
		case i == 0 && (f.Optional || !slices.Contains(keyTypes, f.Type.Kind.String())):
			c.report.Errorf(f.Pos, "%s is the key of table %s, so it must be a string, an int or an ip, and not optional", f.Name, table.Name)
		default:
			table.Fields = append(table.Fields, f)
		}
	}
	return &declaredSet{Set: table}
}

func isPlainPath(p *ir.Path) bool {
	return p == nil || p.Up == 0 && p.Else == nil && len(p.Steps) > 0 && !slices.ContainsFunc(p.Steps, func(step *ir.PathStep) bool {
		return step.Axis != ir.Child && step.Axis != ir.Attribute || step.Name == "" || step.Filters != nil
	})
}

// setsIn resolves the names of sets and tables in one scope.
type setsIn struct {
	*checker
	scope typing.Scope
}

func (s setsIn) Names() []string { return slices.Sorted(maps.Keys(s.sets)) }

func (s setsIn) Items(set *ir.Set) ([]syntax.Expr, []ir.Expr) {
	return s.sets[set.Name].written, s.sets[set.Name].items
}

func (s setsIn) Find(name syntax.Name) (_ *ir.Set, found bool) {
	set := s.sets[name.Text]
	if set == nil {
		return nil, s.broken[name.Text]
	}
	reads := false
	switch scope := s.scope.(type) {
	case *queryScope, *streamScope:
		reads = true
	case eventScope:
		reads = !scope.isKey
	}
	switch _, event := s.locals(s.scope, name.Text); {
	case event != nil && s.hasField(event, name.Text):
		s.report.Errorf(name.Pos, "%s is both a field of %s and a %s", name.Text, event.Name, set.Word()).Hintf("rename the %s, at %s", set.Word(), set.Pos)
	case !reads:
		s.report.Errorf(name.Pos, "a %s can be replaced between events, so only a query's conditions and columns can read it", set.Word())
	default:
		return set.Set, true
	}
	return nil, true
}

func (c *checker) refuseBareSet(name syntax.Name) {
	if set := c.sets[name.Text]; set.Table {
		c.report.Errorf(name.Pos, "%s is a table, where a value is needed", name.Text).Hintf("write %s[key].%s", name.Text, set.Fields[len(set.Fields)-1].Name)
	} else {
		c.report.Errorf(name.Pos, "%s is a set, where a value is needed", name.Text).Hintf("write x IN %s or x GLOB ANY %[1]s, with no parentheses", name.Text)
	}
}

func (c *checker) warnOfUnreadSets() {
	for _, set := range c.program.Sets {
		if set.Lookups == nil && c.report.ErrorCount() == 0 {
			c.report.Warnf(set.Pos, "no query reads the %s %s", set.Word(), set.Name)
		}
	}
}
