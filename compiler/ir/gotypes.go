package ir

import (
	"slices"
	"strings"
)

// GoUse is what a program takes from its user's Go packages.
type GoUse struct {
	Dir     string            // the folder of the generated file's package
	Module  string            // the go.mod that governs Dir, or empty
	Imports map[string]string // from each path that GoCode may name to its package's name
	Types   []*GoType
	Pins    []Pin
	// Messages are the protobuf messages that runs or records may hold, and Enums those that are printed by name.
	Messages, Enums []GoCode
	Print           string // a fingerprint of the packages' sources, and of all that they import

	// Excerpt holds, as files of a main package, the declarations in Dir that the program needs. If
	// they cannot stand apart from their package, Obstacle says why.
	Excerpt  map[string][]byte
	Obstacle string
	// NeedsModule says that a whole program would import more than the standard library.
	NeedsModule bool
}

// The packages that a generated file imports if it has Messages.
const (
	ProtoPackage     = "google.golang.org/protobuf/proto"
	ProtoJSONPackage = "google.golang.org/protobuf/encoding/protojson"
)

// GoCode is Go text for the generated file. It names another package as Qualifier does.
type GoCode string

// QualifierMark stands on both sides of an import path in GoCode.
const QualifierMark = "\x00"

// Qualifier stands in GoCode for the name under which a package is imported.
func Qualifier(path string) string { return QualifierMark + path + QualifierMark }

// Pin is an assignment that compiles only as long as the user's declarations stay as they were.
type Pin struct{ Type, Value GoCode }

// GoType is a type of the user's. Equal types are one GoType.
type GoType struct {
	Code   GoCode
	Text   string // for messages; no two types have the same
	Stem   string // an exported Go name, made from Text; no two types have the same
	Direct bool   // Code is one name, which no local variable can hide
	Layout string // a fingerprint of its structure
	Size   int    // in bytes, on a 64-bit machine
	Align  int

	Comparable bool // == tells whether two values hold the same
	HasLength  bool
	IsBytes    bool // an array or a slice of bytes, as an identifier often is
	HasOwnForm bool // it writes itself as text or JSON
	// Indirect says that it is a pointer which stands for a message, or for a struct with one inside.
	// Those have locks, and are never passed by value.
	Indirect bool
	// Opaque says that expressions hold values of it, as the Kind Go. Keep then lists the parts of
	// such a value that belong to whoever pushed it.
	Opaque bool
	Keep   []*Keep
}

// Keep is a part of a Go value that must be copied if the value is to outlive its event.
type Keep struct {
	Sort     KeepSort
	Selector string // from the value to the part, such as .Ship.City
	Element  GoCode // of a pointer, slice or message
	Inner    []*Keep
}

// KeepSort is the sort of a Keep.
type KeepSort uint8

const (
	KeepText KeepSort = iota
	KeepPointer
	KeepSlice
	KeepArray
	KeepMap
	KeepMessage // behind a pointer
	KeepPrivate // what only reflection reaches
)

// GoValue says how a value of the user's becomes one of the language, and back.
type GoValue struct {
	Type     Type
	Declared *GoType // nil if the generated file cannot name it
	Form     GoForm
	Min, Max int64 // of Narrow
	Enum     *Enum
}

// GoForm is the difference between a Go type and the one that holds its Kind.
type GoForm uint8

const (
	Same      GoForm = iota
	Converted        // a conversion loses nothing either way
	Narrow           // a whole number of fewer than 64 bits, or an int
	Unsigned         // of 64 bits; it is held as the int64 with the same bits
	Single           // a float32
	NetIP            // a net.IP, which is null when it is empty
)

// Struct is the Go struct that an event is bound to. The event's Fields are those that queries use.
type Struct struct {
	Type *GoType
	// Unreadable says why records cannot become such events, or is empty.
	Unreadable string
	// Members, if there are any, are what a decoder fills of the struct, which is then read as a pushed
	// one is. Otherwise it fills the event's Fields.
	Members []*Field
	HasType bool // it is a message with a field named type, which in a record may then name no event
}

// Decoded returns the fields that a decoder reads from a record.
func (e *Event) Decoded() []*Field {
	if e.Struct != nil && (e.Struct.Members != nil || e.Struct.Unreadable != "") {
		fields := slices.Clone(e.Struct.Members)
		for _, f := range e.Struct.Members {
			fields = append(fields, f.Origin.Parts...)
		}
		return fields
	}
	return e.Fields
}

// Origin is where a field lies in its event's Struct. The GoValue of a list describes its items too.
type Origin struct {
	GoValue
	Steps   []Access
	IsWhole bool   // it is the struct itself
	Member  string // its name in the engine's own struct

	Checked     bool     // of an Unsigned: its size matters, so it must fit an int64
	OmitsZero   bool     // a record without it means zero
	Parts       []*Field // of the Kind Go: the fields that a decoder assembles it from
	ReadsItself bool     // of one of Members: it is read as encoding/json or protobuf would
}

// Func is what a Call with OpGo applies.
type Func struct {
	Sort   FuncSort
	Name   string // as printed
	Code   GoCode
	Params []FuncParam // one for each argument
	Result FuncParam
	Second FuncSecond
	Recall *Recall // of the sort Recalled
	// Steps, if there are any, make a UserFunc a selection: the generated file declares it, and it follows
	// them from its first argument. Its Name is that of the way.
	Steps []Access
}

// FuncSort tells users' functions from the operations on their values.
type FuncSort uint8

const (
	UserFunc FuncSort = iota
	Restore           // gives a field the type that it was declared with
	Length
	Identity // bytes as a string, for a key or a comparison
	Recalled // reads a history
)

// FuncParam is a parameter or a result.
type FuncParam struct {
	GoValue
	Pointer bool // to such a value; nil stands for null
	Checked bool // a whole number may not fit, and the call is then null
}

// FuncSecond is a function's second result, which can make the first null.
type FuncSecond uint8

const (
	NoSecond FuncSecond = iota
	SecondBool
	SecondError
	SecondIgnored // of a method
)

// MayFail reports whether the result can be null although no argument is.
func (f *Func) MayFail() bool {
	if f.Recall != nil {
		return f.Recall.Func.Info().Empty == EmptyNull
	}
	fails := f.Second != NoSecond || f.Result.Pointer || f.Result.Checked || f.Result.Form == NetIP
	for _, p := range f.Params {
		fails = fails || p.Checked
	}
	return fails
}

// StrictArgs returns the arguments that make the call null when they are.
func (e *Call) StrictArgs() (args []Expr) {
	if RecallOf(e) != nil {
		return nil // a query sees no event whose key is null
	}
	for i, arg := range e.Args {
		if e.Func == nil || !e.Func.Params[i].Pointer {
			args = append(args, arg)
		}
	}
	return args
}

// printedName keeps a function of the user's apart from the forms that FormatExpr makes up.
func (f *Func) printedName() string {
	if strings.Contains(" bool compare duration end event float has_prev int ip next number param start string time ", " "+f.Name+" ") {
		return "go." + f.Name
	}
	return f.Name
}

// OriginOf returns the origin of the field whose value e is, or nil.
func OriginOf(e Expr) *Origin {
	switch e := e.(type) {
	case *FieldRef:
		return e.Field.Origin
	case *Prev:
		if e.Field != nil {
			return e.Field.Origin
		}
	case *Aggregate:
		if e.Func.Info().Picks {
			return e.Field.Origin
		}
	}
	return nil
}

// BytesIn returns the bytes that e turns into a string, or nil if it is anything else.
func BytesIn(e Expr) Expr {
	if call, ok := e.(*Call); ok && call.Op == OpGo && call.Func.Sort == Identity {
		return call.Args[0]
	}
	return nil
}

// AsString turns an array or a slice of bytes into a string.
func AsString(bytes Expr) Expr {
	return &Call{Op: OpGo, Func: &Func{Sort: Identity, Name: "bytes", Params: make([]FuncParam, 1)}, Args: []Expr{bytes}, T: Type{Kind: String}}
}
