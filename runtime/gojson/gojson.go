// Package gojson reads and writes values of users' Go types as encoding/json does, but for protobuf
// messages, which take protobuf's own JSON form wherever they lie.
//
// encoding/json has no hook for that. So a value that holds messages goes by way of a stand-in, which is
// like it but has raw JSON for each part that holds one. Those parts are then treated in the same way.
package gojson

import (
	"bytes"
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"

	"github.com/cepgen/cepgen/runtime"
)

// Marshal returns the JSON of a value, on one line.
func Marshal(value any) ([]byte, error) {
	if value == nil {
		return []byte("null"), nil
	}
	return marshal(addressable(reflect.ValueOf(value)), 0)
}

// deepest ends the walk of a value that leads back to itself.
const deepest = 1000

func marshal(v reflect.Value, depth int) ([]byte, error) {
	t := v.Type()
	switch codec := runtime.CodecOf(t); {
	case depth > deepest:
		return nil, fmt.Errorf("a %s is cyclic", t)
	case codec != nil:
		data, err := codec.ToJSON(v.Addr().Interface())
		if err != nil {
			return nil, err
		}
		return plain(json.RawMessage(data)) // protobuf varies its spaces on purpose
	case runtime.IsEnum(t):
		name := fmt.Sprint(v.Interface())
		if _, err := strconv.Atoi(name); err == nil { // it has no name
			return []byte(name), nil
		}
		return plain(name)
	case !holdsMessage(t) && !isProtoCollection(t):
		return plain(v.Addr().Interface())
	case (t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice || t.Kind() == reflect.Map) && v.IsNil():
		return []byte("null"), nil
	case t.Kind() == reflect.Pointer:
		return marshal(v.Elem(), depth+1)
	}
	return marshalParts(v, depth+1)
}

func plain(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(out.Bytes(), []byte("\n")), err
}

// addressable lets methods with a pointer receiver be found.
func addressable(v reflect.Value) reflect.Value {
	held := reflect.New(v.Type()).Elem()
	held.Set(v)
	return held
}

// Read sets what target points to from JSON, or else from the text of a cell or an element. A text is
// tried as the type's text form, as a JSON string, and as JSON. The error is that of the first try.
func Read(content []byte, isJSON bool, target any) (err error) {
	v := reflect.ValueOf(target).Elem()
	if isJSON {
		return unmarshal(content, v)
	}
	if own, ok := target.(encoding.TextUnmarshaler); ok {
		if err = own.UnmarshalText(content); err == nil {
			return nil
		}
	}
	quoted, _ := plain(string(content)) // a string never fails
	for _, data := range [][]byte{quoted, content} {
		v.SetZero()
		failure := unmarshal(data, v)
		if failure == nil {
			return nil
		} else if err == nil {
			err = failure
		}
	}
	return err
}

// Cell is a field of a message, as a table or XML has it.
type Cell struct {
	Name string
	Text []byte
}

// ReadCells sets a message from cells. Each is its field's JSON, with no quotes around a string.
func ReadCells(message any, cells []Cell) error {
	v, object := reflect.ValueOf(message).Elem(), map[string]json.RawMessage{}
	read := func(members map[string]json.RawMessage) error {
		data, err := plain(members)
		if err != nil {
			return err
		}
		return unmarshal(data, v)
	}
	for _, cell := range cells {
		if len(cell.Text) == 0 {
			continue
		}
		if object[cell.Name] = cell.Text; cell.Text[0] == '"' || string(cell.Text) == "null" || read(map[string]json.RawMessage{cell.Name: cell.Text}) != nil {
			object[cell.Name], _ = plain(string(cell.Text)) // a string never fails
		}
	}
	return read(object)
}

func unmarshal(data []byte, v reflect.Value) error {
	t := v.Type()
	switch codec := runtime.CodecOf(t); {
	case !holdsMessage(t):
		return json.Unmarshal(data, v.Addr().Interface())
	case data == nil || string(data) == "null":
		return nil
	case codec != nil:
		return codec.FromJSON(data, v.Addr().Interface())
	case t.Kind() == reflect.Pointer:
		v.Set(reflect.New(t.Elem()))
		return unmarshal(data, v.Elem())
	}
	return unmarshalParts(data, v)
}

// Text spells a value for people if it is or holds a message, or has a form of its own: as its JSON, and a
// JSON string without the quotes.
func Text(value any) (text string, ok bool) {
	t := reflect.TypeOf(value)
	if t == nil || !holdsMessage(t) && !holds(t, hasOwnForm, nil) {
		return "", false
	}
	data, err := Marshal(value)
	if json.Unmarshal(data, &text) != nil {
		text = string(data)
	}
	return text, err == nil
}
