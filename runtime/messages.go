package runtime

// This package cannot import protobuf, so a generated file that uses messages registers their types
// here, with protobuf's own functions. Copies, snapshots and JSON then find them by type, wherever a
// message lies within a user's value.

import "reflect"

// Codec holds protobuf's functions. M is its interface for messages.
type Codec[M any] struct {
	Clone              func(M) M
	ToWire, ToJSON     func(M) ([]byte, error)
	FromWire, FromJSON func([]byte, M) error
}

// They are written only while packages are initialised.
var (
	messageCodecs = map[reflect.Type]*Codec[any]{}
	enumTypes     = map[reflect.Type]bool{}
)

// RegisterMessages takes a nil pointer of each type. Its result lets a variable's declaration call it,
// which comes before any init function.
func RegisterMessages[M any](c Codec[M], messages ...M) bool {
	codec := &Codec[any]{
		Clone:    func(m any) any { return c.Clone(m.(M)) },
		ToWire:   func(m any) ([]byte, error) { return c.ToWire(m.(M)) },
		ToJSON:   func(m any) ([]byte, error) { return c.ToJSON(m.(M)) },
		FromWire: func(data []byte, m any) error { return c.FromWire(data, m.(M)) },
		FromJSON: func(data []byte, m any) error { return c.FromJSON(data, m.(M)) },
	}
	for _, m := range messages {
		messageCodecs[reflect.TypeOf(m).Elem()] = codec
	}
	return true
}

// RegisterEnums is RegisterMessages for the enums of messages, which JSON gives by name.
func RegisterEnums(enums ...interface{ String() string }) bool {
	for _, e := range enums {
		enumTypes[reflect.TypeOf(e)] = true
	}
	return true
}

// CodecOf returns nil unless t is the struct of a registered message. The functions take pointers to it.
func CodecOf(t reflect.Type) *Codec[any] { return messageCodecs[t] }

// IsEnum reports whether t is a registered enum.
func IsEnum(t reflect.Type) bool { return enumTypes[t] }

// Holds reports whether a oneof holds the member whose wrapper is W.
func Holds[W any](oneof any) bool {
	_, ok := oneof.(W)
	return ok
}
