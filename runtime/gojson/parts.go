package gojson

import (
	"encoding/json"
	"errors"
	"net/netip"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/cepgen/cepgen/runtime"
)

var rawType = reflect.TypeFor[json.RawMessage]()

var messageHolders sync.Map // from a reflect.Type to a bool

// holdsMessage reports whether encoding/json would meet a message in a value of this type.
func holdsMessage(t reflect.Type) bool {
	known, ok := messageHolders.Load(t)
	if !ok {
		known = holds(t, func(t reflect.Type) bool { return runtime.CodecOf(t) != nil }, nil)
		messageHolders.Store(t, known)
	}
	return known.(bool)
}

// isProtoCollection reports whether a slice or a map has enums, or the keys that only protobuf's JSON allows.
func isProtoCollection(t reflect.Type) bool {
	isMap := t.Kind() == reflect.Map
	return (isMap || t.Kind() == reflect.Slice) && runtime.IsEnum(t.Elem()) || isMap && t.Key().Kind() == reflect.Bool
}

// hasOwnForm leaves out the types that the language has too.
func hasOwnForm(t reflect.Type) bool {
	isIP := t == reflect.TypeFor[netip.Addr]() || t.PkgPath() == "net" && t.Name() == "IP"
	return t != reflect.TypeFor[time.Time]() && !isIP && runtime.HasOwnForm(reflect.New(t).Interface())
}

// holds searches a type and its parts, as far as encoding/json goes.
func holds(t reflect.Type, wanted func(reflect.Type) bool, within []reflect.Type) bool {
	if wanted(t) {
		return true
	} else if slices.Contains(within, t) || hasOwnForm(t) {
		return false
	}
	switch within = append(within, t); t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return holds(t.Elem(), wanted, within)
	case reflect.Struct:
		return slices.ContainsFunc(members(t), func(f reflect.StructField) bool { return holds(f.Type, wanted, within) })
	}
	return false
}

// members lists the fields that JSON has of a struct, with those that it promotes. An embedded message is one field.
func members(t reflect.Type) (all []reflect.StructField) {
	var whole []int // the latest field whose own fields are not promoted
	for _, f := range reflect.VisibleFields(t) {
		inner, tag := f.Type, f.Tag.Get("json")
		if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		promotes := f.Anonymous && inner.Kind() == reflect.Struct && tag != "-" && jsonName(f) == "" && runtime.CodecOf(inner) == nil
		if promotes || whole != nil && slices.Equal(f.Index[:min(len(whole), len(f.Index))], whole) {
			continue
		}
		if whole = f.Index; f.IsExported() && tag != "-" {
			all = append(all, f)
		}
	}
	return all
}

func jsonName(f reflect.StructField) string {
	name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
	return name
}

// isInlined reports whether a message's members stand among those of the struct that embeds it.
func isInlined(f reflect.StructField) bool {
	return f.Anonymous && jsonName(f) == "" && holdsMessage(f.Type)
}

// standIn returns a struct with one field for each member. Those of inlined messages are left out of JSON.
func standIn(fields []reflect.StructField) reflect.Value {
	like := make([]reflect.StructField, len(fields))
	for i, f := range fields {
		if like[i] = (reflect.StructField{Name: f.Name, Type: f.Type, Tag: f.Tag}); holdsMessage(f.Type) {
			like[i].Type = rawType
		}
		if isInlined(f) {
			like[i].Tag = `json:"-"`
		}
	}
	return reflect.New(reflect.StructOf(like)).Elem()
}

func marshalParts(v reflect.Value, depth int) (data []byte, err error) {
	raw := func(part reflect.Value) json.RawMessage {
		data, failure := marshal(part, depth)
		err = errors.Join(err, failure)
		return data
	}
	var parts reflect.Value
	var inlined [][]byte
	switch v.Kind() {
	case reflect.Map:
		parts = reflect.MakeMap(reflect.MapOf(keyType(v.Type()), rawType))
		for key, item := range v.Seq2() {
			if key.Kind() == reflect.Bool {
				key = reflect.ValueOf(strconv.FormatBool(key.Bool()))
			}
			parts.SetMapIndex(key, reflect.ValueOf(raw(addressable(item))))
		}
	case reflect.Struct:
		fields := members(v.Type())
		parts = standIn(fields)
		for i, f := range fields {
			switch part, nilOnWay := v.FieldByIndexErr(f.Index); {
			case nilOnWay != nil:
			case !holdsMessage(f.Type):
				parts.Field(i).Set(part)
			case part.IsZero() && part.Kind() != reflect.Struct:
			case isInlined(f):
				inlined = append(inlined, raw(part))
			default:
				parts.Field(i).SetBytes(raw(part))
			}
		}
		parts = parts.Addr()
	default:
		items := make([]json.RawMessage, v.Len())
		for i := 0; i < len(items) && err == nil; i++ {
			items[i] = raw(v.Index(i))
		}
		parts = reflect.ValueOf(items)
	}
	if err != nil {
		return nil, err
	}
	data, err = plain(parts.Interface())
	for _, object := range inlined {
		data = joinObjects(data, object)
	}
	return data, err
}

// keyType is that of a map, but for the bool that protobuf allows and encoding/json does not.
func keyType(t reflect.Type) reflect.Type {
	if t.Key().Kind() == reflect.Bool {
		return reflect.TypeFor[string]()
	}
	return t.Key()
}

func joinObjects(a, b []byte) []byte {
	switch {
	case len(b) <= len("{}") || b[0] != '{':
		return a
	case len(a) <= len("{}"):
		return b
	}
	return slices.Concat(a[:len(a)-1], []byte(","), b[1:])
}

func unmarshalParts(data []byte, v reflect.Value) error {
	t := v.Type()
	switch t.Kind() {
	case reflect.Map:
		parts := reflect.New(reflect.MapOf(t.Key(), rawType))
		err := json.Unmarshal(data, parts.Interface())
		v.Set(reflect.MakeMap(t))
		for key, raw := range parts.Elem().Seq2() {
			item := reflect.New(t.Elem()).Elem()
			err = errors.Join(err, unmarshal(raw.Bytes(), item))
			v.SetMapIndex(key, item)
		}
		return err
	case reflect.Struct:
		return unmarshalStruct(data, v)
	}
	var items []json.RawMessage
	err := json.Unmarshal(data, &items)
	if t.Kind() == reflect.Slice {
		v.Set(reflect.MakeSlice(t, len(items), len(items)))
	}
	for i := 0; i < min(len(items), v.Len()) && err == nil; i++ {
		err = unmarshal(items[i], v.Index(i))
	}
	return err
}

func unmarshalStruct(data []byte, v reflect.Value) error {
	fields := members(v.Type())
	parts := standIn(fields)
	err := json.Unmarshal(data, parts.Addr().Interface())
	for i, f := range fields {
		switch part := parts.Field(i); {
		case err != nil:
		case isInlined(f):
			err = unmarshal(data, reach(v, f.Index))
		case part.IsZero():
		case holdsMessage(f.Type):
			err = unmarshal(part.Bytes(), reach(v, f.Index))
		default:
			reach(v, f.Index).Set(part)
		}
	}
	return err
}

// reach returns a promoted field, and first sets the embedded pointers on its way, which may be private.
func reach(v reflect.Value, index []int) reflect.Value {
	for _, i := range index {
		if v.Kind() == reflect.Pointer {
			if v.IsNil() {
				reflect.NewAt(v.Type(), v.Addr().UnsafePointer()).Elem().Set(reflect.New(v.Type().Elem()))
			}
			v = v.Elem()
		}
		v = v.Field(i)
	}
	return v
}
