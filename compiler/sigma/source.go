package sigma

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// source is the EVENT of a log source. Its fields are declared as rules ask for them. All are texts
// that may be absent, so that no odd value can make a record bad.
type source struct {
	name      string
	logSource LogSource
	mapping   mapping
	isInput   bool      // the options say that every record belongs to it
	windows   []channel // that have its records
	used      bool

	names    namespace
	setNames map[string]bool
	byRole   map[string]string // the names of its fields
	fields   []string          // their declarations
}

func (t *translator) source(l LogSource) *source {
	if t.sources[l] == nil {
		name := camelCase(l.Product+" "+l.Category+" "+l.Service) + "Log"
		t.sources[l] = t.newSource(l, t.names.query(name))
	}
	return t.sources[l]
}

func (t *translator) newSource(l LogSource, name string) *source {
	s := &source{name: name, logSource: l, windows: channelsOf(l), names: namespace{}, setNames: t.setNames, byRole: map[string]string{}}
	s.isInput = t.Input != LogSource{} && t.Input != LogSource{Product: "windows"} && l.covers(t.Input)
	if t.Input.Product == "windows" {
		s.windows = within(s.windows, services[t.Input.Service])
	} else if t.Input.Product != "" {
		s.windows = nil
	}
	s.mapping = t.Map.mappingOf(l, s.isInput, t.Input)
	if s.isInput && t.Lines && len(s.mapping.selectors) == 0 && s.mapping.line == nil {
		s.mapping.line = anyLine
	}
	for _, own := range ownFields {
		s.names.unique(own)
	}
	return s
}

// ownFields are those that stand for no Sigma field.
var ownFields = []string{"ts", "stamp", "origin", "record", "record_key"}

var anyLine = regexp.MustCompile(`^`)

func (s *source) isWindows() bool { return s.logSource.Product == "windows" || s.windows != nil }

func checkField(field string) error {
	if !canBeStep(field) {
		return fmt.Errorf("%q cannot be a field's name", field)
	}
	return nil
}

// declare adds a field, unless one has that role, and returns its name.
func (s *source) declare(role, name string, declaration func() string) string {
	if s.byRole[role] == "" {
		base := identifier(name)
		for s.byRole[role] == "" || s.setNames[s.byRole[role]] {
			s.byRole[role] = s.names.unique(base)
		}
		text := declaration() // which may declare others
		s.fields = append(s.fields, s.byRole[role]+" "+text)
	}
	return s.byRole[role]
}

// own adds one of ownFields.
func (s *source) own(name, declaration string) string {
	if s.byRole[name] == "" {
		s.byRole[name], s.fields = name, append(s.fields, name+" "+declaration)
	}
	return name
}

func (s *source) record() string { return s.own("record", "string := record()") }

// recordKey differs between any two records. Their numbers do not, if one document holds both.
func (s *source) recordKey() string {
	return s.own("record_key", "string := concat(to_string(record_number()), "+s.record()+")")
}

// value returns the field that holds a Sigma field's text, or its first.
func (s *source) value(field string) string {
	return s.declare("value "+field, field, func() string {
		if computed := s.computed(field); computed != "" {
			return "string? := " + computed
		}
		return s.reading(field)
	})
}

// reading declares the text that a record has for a field.
func (s *source) reading(field string) string {
	paths := s.paths(field)
	switch len(paths) {
	case 0:
		return "string? := NULL"
	case 1: // with several, an object is passed over anyway
		paths = s.withValues(paths)
	}
	return "string? = " + strings.Join(paths, " | ")
}

// list returns the field that holds all of a Sigma field's texts.
func (s *source) list(field string) string {
	return s.declare("list "+field, field+" list", func() string {
		return "[]string = " + strings.Join(s.withValues(s.paths(field)), " | ")
	})
}

func (s *source) address(field string) string {
	return s.declare("address "+field, field+" ip", func() string { return "ip? := to_ip(" + s.value(field) + ")" })
}

// withValues makes paths pass over objects, which would make the record bad.
func (s *source) withValues(paths []string) []string {
	paths = slices.Clone(paths)
	for i, path := range paths {
		if last := path[strings.LastIndex(path, "/")+1:]; s.mapping.line == nil && last != "." && !strings.HasPrefix(last, "@") && !strings.HasSuffix(last, ")") {
			paths[i] += "[. IS NOT NULL]"
		}
	}
	return paths
}

// flatCategories have one value in each field.
var flatCategories = []string{"process_creation", "file_event", "network_connection", "proxy", "webserver", "firewall"}

// isList reports whether a field may have several values, any of which can pass a test.
func (s *source) isList(field string) bool {
	switch {
	case s.mapping.line != nil:
		return false
	case s.isWindows():
		return field == "Data"
	}
	return !slices.Contains(flatCategories, s.logSource.Category) && s.logSource.Product != "linux"
}

// paths lists where a field may be. A line has only its groups.
func (s *source) paths(field string) []string {
	switch line := s.mapping.line; {
	case s.mapping.fields[field] != nil:
		return s.mapping.fields[field]
	case line != nil && line.SubexpIndex(field) < 0:
		return nil
	case line != nil:
		return []string{step(field)}
	case s.isWindows():
		return s.windowsPaths(field)
	}
	return []string{dottedPath(field)}
}

// dottedPath finds a.b both as one member and as one inside another.
func dottedPath(field string) string {
	names := strings.Split(field, ".")
	if slices.Contains(names, "") || strings.Contains(field, "@") {
		names = []string{field}
	}
	for i, name := range names {
		names[i] = step(name)
	}
	return strings.Join(names, "/")
}

// alertFields are enough of a record to find it.
func (s *source) alertFields() []string {
	columns := []string{s.own("origin", "string := origin()")}
	if !s.isWindows() || s.mapping.line != nil {
		return append(columns, s.record())
	}
	for _, field := range s.windowsAlertFields() {
		columns = append(columns, s.value(field))
	}
	return columns
}

// selectors names /Event in every list, so that XML keeps its wrapper.
func (s *source) selectors() []string {
	switch {
	case len(s.mapping.selectors) > 0:
		return s.mapping.selectors
	case s.isInput && s.isWindows():
		return []string{"/*[NOT Event]", "/*/Event", "/Event"}
	case s.windows != nil:
		return windowsSelectors(s.windows)
	case s.isInput && s.logSource.Product == "aws": // CloudTrail's own files
		return []string{"/*[NOT Records]", "/*/Records", "/Event"}
	case s.isInput:
		return []string{"/*", "/Event"}
	}
	marked := "[logsource = " + quote(cmp.Or(s.logSource.String(), "any")) + "]"
	return []string{"/*" + marked, "/Event" + marked}
}

// timeFields are where common logs have their time.
var timeFields = strings.Fields(`@timestamp eventTime time ts TimeGenerated createdDateTime activityDateTime CreationTime
	published created_at requestReceivedTimestamp UtcTime`)

// time declares the event's time. Unless the map says where that is, a record with none stands at 1970.
func (s *source) time() []string {
	paths := timeFields
	switch m := s.mapping; {
	case m.time != nil:
		return []string{fmt.Sprintf("ts %s = %s", cmp.Or(m.timeType, "time"), strings.Join(m.time, " | "))}
	case m.line != nil:
		paths = slices.DeleteFunc([]string{"ts", "time", "timestamp"}, func(name string) bool { return m.line.SubexpIndex(name) < 0 })
	case s.isWindows():
		paths = windowsTimePaths
	}
	if len(paths) == 0 {
		return []string{"ts time := to_time(0)"}
	}
	return []string{"ts time := coalesce(to_time(stamp), to_time(0))", "stamp string? = " + strings.Join(paths, " | ")}
}

func (s *source) write(b *strings.Builder) {
	from := strings.Join(s.selectors(), "\n  | ")
	if line := s.mapping.line; line != nil {
		from = "LINE " + quote(line.String())
	}
	fmt.Fprintf(b, "\n-- %s\nEVENT %s\nFROM %s\n{\n", printable(cmp.Or(s.logSource.String(), "Any log")), s.name, from)
	for _, field := range slices.Concat(s.time(), s.fields) {
		fmt.Fprintf(b, "  %s\n", field)
	}
	b.WriteString("}\n")
}
