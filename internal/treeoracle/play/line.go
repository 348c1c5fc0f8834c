package play

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"
)

// Rejected is the line that stands for a bad record.
const Rejected = "rejected"

// Line describes an event by its type's index and its fields' values, with nil for null.
func Line(eventType int, values []any) string {
	line := strconv.Itoa(eventType)
	for _, v := range values {
		if text, ok := v.(string); ok {
			v = strconv.Quote(text)
		}
		line += " " + fmt.Sprint(v)
	}
	return line
}

// values returns the fields of an event's struct, with times as Unix seconds.
func values(event any) (all []any) {
	for _, field := range reflect.ValueOf(event).Elem().Fields() {
		value := field.Interface()
		if t, ok := value.(time.Time); ok {
			value = t.Unix()
		} else if strings.HasPrefix(field.Type().Name(), "Optional[") {
			if value = nil; field.FieldByName("Valid").Bool() {
				value = field.FieldByName("Value").Interface()
			}
		}
		all = append(all, value)
	}
	return all
}
