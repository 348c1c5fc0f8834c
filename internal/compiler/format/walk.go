package format

import (
	"fmt"
	"iter"
	"reflect"
	"strconv"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/syntax"
)

// walk yields every value in a file's tree, each before its parts, but for positions and the parts
// of names. Reflection lets no new kind of node be overlooked. It keeps its own stack, since a chain
// of operators is as deep as it is long.
func walk(file *syntax.File) iter.Seq[reflect.Value] {
	return func(yield func(reflect.Value) bool) {
		stack := []reflect.Value{reflect.ValueOf(file.Statements), reflect.ValueOf(file.Streams)}
		for len(stack) > 0 {
			v := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			switch v.Type() {
			case reflect.TypeFor[ir.Pos](), reflect.TypeFor[lexer.Position](), reflect.TypeFor[syntax.Span]():
				continue
			}
			if !yield(v) {
				return
			}
			stack = appendParts(stack, v)
		}
	}
}

func appendParts(stack []reflect.Value, v reflect.Value) []reflect.Value {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		if !v.IsNil() {
			return append(stack, v.Elem())
		}
	case reflect.Slice:
		for i := range v.Len() {
			stack = append(stack, v.Index(i))
		}
	case reflect.Struct:
		for i := 0; i < v.NumField() && v.Type() != reflect.TypeFor[syntax.Name](); i++ {
			stack = append(stack, v.Field(i))
		}
	}
	return stack
}

// node returns a struct of the tree, for a type switch, or nil for any other value.
func node(v reflect.Value) any {
	if v.Kind() == reflect.Struct && v.CanInterface() {
		return v.Interface()
	}
	return nil
}

// describe spells a value without its parts.
func describe(v reflect.Value) string {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return strconv.FormatBool(v.IsNil())
	case reflect.Slice:
		return strconv.Itoa(v.Len())
	case reflect.Struct:
		return v.Type().Name()
	}
	return fmt.Sprint(v)
}

// caselessNames returns the names in a node that choose among the language's own words.
func caselessNames(n any) (names []syntax.Name) {
	var found []*syntax.Name
	switch n := n.(type) {
	case syntax.Clause:
		found = []*syntax.Name{n.Match, n.Context}
	case syntax.StreamClause:
		found = []*syntax.Name{n.Match, n.Context}
	case syntax.FieldType:
		found = []*syntax.Name{&n.Name}
	case syntax.Set:
		found = []*syntax.Name{&n.Type}
	case syntax.Param:
		found = []*syntax.Name{n.Type}
	}
	for _, name := range found {
		if name != nil && !name.Quoted && isASCII(name.Text) {
			names = append(names, *name)
		}
	}
	return names
}

func isASCII(text string) bool { return len(text) == len([]rune(text)) }
