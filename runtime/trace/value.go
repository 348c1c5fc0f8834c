package trace

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/cepgen/cepgen/runtime/gojson"
)

const (
	longestText = 120 // in bytes, of a string that a story quotes
	longestList = 12  // in items
)

// Value is a field or a part of a condition, with what it came to.
type Value struct {
	name  string
	value any // of any type that a field can have; nil for null
}

// Of names a value, which is null unless it is valid.
func Of(name string, value any, valid bool) Value {
	if !valid {
		return Value{name, nil}
	}
	if text, ok := value.(string); ok {
		value = strings.Clone(text) // it may lie in a buffer that is reused
	}
	if text, ok := gojson.Text(value); ok {
		value = spelled(printable(text))
	} else if list := reflect.ValueOf(value); list.Kind() == reflect.Slice {
		value = spellList(list) // and so may a list
	}
	return Value{name, value}
}

// spelled is a list, or a value of the user's, as a story shows it.
type spelled string

func spellList(list reflect.Value) spelled {
	var items []string
	for i := range min(list.Len(), longestList) {
		if item := list.Index(i); item.Kind() == reflect.String {
			items = append(items, quote(item.String()))
		} else {
			items = append(items, Value{value: item.Interface()}.plain())
		}
	}
	if more := list.Len() - longestList; more > 0 {
		items = append(items, fmt.Sprintf("and %d more", more))
	}
	return spelled("[" + strings.Join(items, ", ") + "]")
}

// plain spells the value as a user would type it after --key.
func (v Value) plain() string {
	switch value := v.value.(type) {
	case nil:
		return "null"
	case time.Time:
		return value.UTC().Format(time.RFC3339Nano)
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	return fmt.Sprint(v.value)
}

func (v Value) String() string {
	if text, ok := v.value.(string); ok {
		return v.name + " = " + quote(text)
	}
	if number, ok := v.value.(float64); ok {
		return fmt.Sprint(v.name, " = ", number)
	}
	return v.name + " = " + v.plain()
}

// quote keeps input from steering the terminal, or filling it.
func quote(text string) string {
	if len(text) <= longestText {
		return strconv.Quote(text)
	}
	cut := longestText
	for cut > 0 && !utf8.RuneStart(text[cut]) {
		cut--
	}
	return strconv.Quote(text[:cut]) + "…"
}

// printable is quote for a text that needs no quotes, unless it is long or has hidden characters.
func printable(text string) string {
	const longest = 8 * longestText
	if len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "…"
	}
	if strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}

func joined(values []Value, spell func(Value) string, separator string) string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = spell(v)
	}
	return strings.Join(texts, separator)
}

func keyText(parts []Value) string { return joined(parts, Value.plain, ",") }

func withValues(values []Value) string {
	if len(values) == 0 {
		return ""
	}
	return "\nwith " + joined(values, Value.String, ", ")
}

func timeText(ns int64) string { return time.Unix(0, ns).UTC().Format(time.RFC3339Nano) }

// event is the event on offer.
type event struct {
	name   string
	at     int64
	fields []Value
}

func (e *event) describe() string { return e.name + "(" + joined(e.fields, Value.String, ", ") + ")" }

// below describes the event on a line of its own.
func (e *event) below() string { return "\n" + e.describe() }
