package check

import (
	"slices"
	"strings"
	"time"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/syntax"
	"github.com/cepgen/cepgen/internal/compiler/tree"
	"github.com/cepgen/cepgen/internal/compiler/typing"
)

var fieldKinds = map[string]ir.Kind{"int": ir.Int, "float": ir.Float, "string": ir.String, "bool": ir.Bool, "ip": ir.IP, "time": ir.Time}

// foreignTypes are what people who come from SQL or Go tend to write.
var foreignTypes = map[string]string{
	"integer": "int", "long": "int", "bigint": "int", "int32": "int", "int64": "int", "double": "float", "real": "float",
	"decimal": "float", "number": "float", "float64": "float", "text": "string", "varchar": "string", "str": "string",
	"boolean": "bool", "timestamp": "time", "datetime": "time", "date": "time", "inet": "ip",
}

var timeUnits = map[string]time.Duration{"s": time.Second, "ms": time.Millisecond, "us": time.Microsecond, "ns": time.Nanosecond}

// checkEvent returns nil if the declaration is too faulty to check queries against.
func (c *checker) checkEvent(s *syntax.Event) *ir.Event {
	if s.Binding != nil {
		return c.bindEvent(s)
	}
	event := &ir.Event{Name: s.Name.Text, Pos: s.Name.Pos}
	usable := true
	for _, written := range s.Fields {
		field := c.checkField(written)
		if field == nil {
			usable = false
			continue
		}
		event.Fields = append(event.Fields, field)
		if event.Time == nil && field.Type.Kind == ir.Time && !field.Type.List {
			event.Time = field
		}
	}
	switch {
	case !usable:
		return nil
	case event.Time == nil:
		c.report.Errorf(event.Pos, "event %s has no time field", event.Name).Hintf("add one, such as: ts time")
	case event.Time.Optional:
		c.report.Errorf(event.Time.Pos, "%s is the time of event %s, so it cannot be optional", event.Time.Name, event.Name).
			Hintf("remove the ?, or declare another time field before it")
	}
	c.checkComputed(s.Fields, event)
	c.checkSource(s.From, event)
	return event
}

func (c *checker) checkField(s *syntax.Field) *ir.Field {
	written := s.Type.Name
	kind, known := fieldKinds[strings.ToLower(written.Text)]
	if !known {
		note := c.report.Errorf(written.Pos, "unknown type %s", written.Text)
		if own := foreignTypes[strings.ToLower(written.Text)]; own != "" {
			note.Hintf("did you mean %s?", own)
		} else if slices.Contains(syntax.FieldTypes, s.Name.Text) {
			note.Hintf("the name comes first: %s %s", written.Text, s.Name.Text)
		}
		note.Suggest(written.Text, syntax.FieldTypes).Choices("the types are", syntax.FieldTypes)
		return nil
	}
	field := &ir.Field{Name: s.Name.Text, Pos: s.Name.Pos, Type: ir.Type{Kind: kind, List: s.Type.List}, Optional: s.Optional}
	if s.Type.List && s.Optional {
		c.report.Errorf(written.Pos, "a list is never null, and nor are its items").Hintf("remove the ?: where there is no value, the list is empty")
		return nil
	}
	if s.Type.Format != nil {
		c.checkTimeFormat(s.Type, field)
	}
	if s.Path != nil {
		field.Path = c.trees().FieldPath(s.Path)
		for _, other := range s.Else {
			field.Path.Else = append(field.Path.Else, c.trees().FieldPath(other))
		}
	}
	return field
}

func (c *checker) checkTimeFormat(s syntax.FieldType, field *ir.Field) {
	switch layout, unit := s.Format.Layout, s.Format.Unit; {
	case field.Type.Kind != ir.Time:
		c.report.Errorf(s.Name.Pos, "only a time takes a layout or a unit")
	case unit != nil:
		if field.Type.Unit = timeUnits[strings.ToLower(unit.Text)]; field.Type.Unit == 0 {
			c.report.Errorf(unit.Pos, "unknown unit %s", unit.Text).Hintf("the units are s, ms, us and ns; a layout goes in quotes")
		}
	default:
		field.Layout = layout.Value
		sample := time.Date(1987, 11, 23, 9, 47, 38, 0, time.UTC).Format(layout.Value)
		if _, err := time.Parse(layout.Value, sample); err != nil || sample == layout.Value {
			c.report.Errorf(layout.Pos, "%q is not a Go time layout", layout.Value).
				Hintf(`spell out how 2 January 2006 at 15:04:05 would look, as in "02/01/2006 15:04:05"`)
		}
	}
}

func (c *checker) trees() tree.Checker {
	return tree.Checker{Report: c.report, MaxDepth: c.limits.Depth, Params: c.params}
}

func (c *checker) checkSource(from *syntax.From, event *ir.Event) {
	switch {
	case from == nil:
	case from.Line != nil:
		c.checkLine(from.Line, event)
	default:
		event.From = c.trees().Selector(from.Selector)
	}
}

func (c *checker) checkLine(line *syntax.Text, event *ir.Event) {
	re := typing.Regexp(line.Pos, line.Value, c.report)
	if re == nil {
		return
	}
	event.Line = line.Value
	groups := slices.DeleteFunc(slices.Clone(re.SubexpNames()), func(name string) bool { return name == "" })
	for _, field := range event.Fields {
		if field.Computed != nil {
			continue
		}
		if field.Path == nil {
			c.checkGroup(field, field.Name, groups)
			continue
		}
		for _, path := range field.Path.Alternatives() {
			if path.Up > 0 || len(path.Steps) != 1 || path.Steps[0].Axis != ir.Child || path.Steps[0].Filters != nil {
				c.report.Errorf(path.Pos, "a line has no tree, so = can only name a group of the regular expression")
				continue
			}
			c.checkGroup(field, path.Steps[0].Name, groups)
		}
	}
}

func (c *checker) checkGroup(field *ir.Field, group string, groups []string) {
	if slices.Contains(groups, group) {
		return
	}
	report := c.report.Errorf
	if field.Optional {
		report = c.report.Warnf
	}
	report(field.Pos, "the regular expression has no group named %s", group).Suggest(group, groups).Hintf("write (?P<%s>...) in it", group)
}

func (c *checker) fieldNames(event *ir.Event) []string {
	if b := c.bindings[event]; b != nil {
		return b.Choices(nil)
	}
	names := make([]string, len(event.Fields))
	for i, field := range event.Fields {
		names[i] = field.Name
	}
	return names
}

func findField(event *ir.Event, name string) *ir.Field {
	if i := slices.IndexFunc(event.Fields, func(f *ir.Field) bool { return f.Name == name }); i >= 0 {
		return event.Fields[i]
	}
	return nil
}

// field finds a field, or reports that there is none.
func (c *checker) field(event *ir.Event, name syntax.Name) *ir.Field {
	field := findField(event, name.Text)
	if field == nil {
		note := c.report.Errorf(name.Pos, "%s has no field %s", event.Name, name.Text)
		if event.Query != nil && slices.ContainsFunc(event.Query.Columns, func(col *ir.Column) bool { return col.Name == name.Text }) {
			note.Hintf("other queries cannot read a column that holds whole events; RETURN the fields that they need")
		}
		note.Suggest(name.Text, c.fieldNames(event)).Suggest(name.Text, c.paramNames()).Choices("its fields are", c.fieldNames(event))
	}
	return field
}
