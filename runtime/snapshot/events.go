package snapshot

import (
	"reflect"
	"slices"
	"strings"
)

// eventType describes a struct of events. They pass one at a time through its variable.
type eventType struct {
	name     string
	fields   []string
	variable reflect.Value
	pointers []any // to the variable's fields
}

func newEventType(name string, fields []string, structure reflect.Type) eventType {
	pointer := reflect.New(structure)
	return eventType{name, fields, pointer.Elem(), fieldsOf(pointer)}
}

// fieldsOf points to the fields of a copy of an event. They are good until the next call.
func (t *eventType) fieldsOf(event reflect.Value) []any {
	t.variable.Set(event)
	return t.pointers
}

// conversion reads the fields that both a saved type and a current one have.
type conversion struct {
	to      *eventType
	into    []any  // for each saved field; nil if it is gone
	missing string // a field that only the current type has, unless those are all optional
}

// fieldIndex finds a field by its name and type, whether or not either side has it as optional.
func fieldIndex(fields []string, name string) int {
	name = strings.TrimSuffix(name, "?")
	return slices.IndexFunc(fields, func(other string) bool { return strings.TrimSuffix(other, "?") == name })
}

func convert(from savedType, to *eventType) conversion {
	c := conversion{to: to, into: make([]any, len(from.fields))}
	for i, name := range from.fields {
		if j := fieldIndex(to.fields, name); j >= 0 && strings.HasPrefix(to.fields[j], name) { // a null has no place in a required field
			c.into[i] = to.pointers[j]
		}
	}
	for _, name := range to.fields {
		if name[len(name)-1] != '?' && !slices.Contains(from.fields, name) {
			c.missing = name
			break
		}
	}
	return c
}

// read sets the current type's variable to a saved event.
func (c *conversion) read(d *decoder) {
	c.to.variable.SetZero()
	for _, pointer := range c.into {
		if pointer == nil {
			d.skip(1)
		} else {
			d.into(pointer)
		}
	}
}
