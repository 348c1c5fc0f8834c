package plan

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/nfa"
)

// To find a family's shape, a walk writes out all that a family refers to, with each pointer as the number of its
// first visit, and sets aside what may differ. Equal texts are one shape. The walk goes by reflection,
// so that a field which is added to the automaton parts shapes unless its tag says that it need not:
// a slip then costs some sharing, and no match.

type shapeWalk struct {
	differences
	text    []byte
	visited map[any]int // pointers of any type
	maps    []reflect.Value
	owners  map[*ir.Field]*ir.Event
	plan    *Plan
	whole   bool // see takesWholeEvents
}

func (w *shapeWalk) number(n int) { w.text = append(strconv.AppendInt(w.text, int64(n), 10), ' ') }

// identity keeps the family from sharing with any that lacks this very pointer.
func (w *shapeWalk) identity(v reflect.Value) { w.number(int(v.Pointer())) }

func (w *shapeWalk) family(f *Family) {
	if f.Traced {
		w.identity(reflect.ValueOf(f))
	}
	for _, q := range f.Queries {
		w.number(q.Buffer.Number)
	}
	w.value(reflect.ValueOf(f.Family), true)
	// A map has no order until its keys have been numbered.
	for i := 0; i < len(w.maps); i++ {
		keys := w.maps[i].MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return w.visited[a.Interface()] - w.visited[b.Interface()] })
		for _, key := range keys {
			w.value(key, false)
			w.value(w.maps[i].MapIndex(key), false)
		}
	}
	for _, l := range f.Lookbacks { // snapshots name them by their places in the queries as written
		for _, q := range f.Queries {
			w.number(q.Meaning().Gaps[l.Gap])
		}
	}
}

// value writes out v. If it is a constant, free says whether the code is the same whatever its value.
func (w *shapeWalk) value(v reflect.Value, free bool) {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		if v.IsNil() {
			w.number(0)
		} else if v.Kind() == reflect.Interface {
			w.text = append(w.text, v.Elem().Type().String()...)
			w.value(v.Elem(), free)
		} else {
			w.pointer(v, free)
		}
	case reflect.Struct:
		w.members(v, free)
	case reflect.Slice:
		w.number(v.Len())
		for i := range v.Len() {
			w.value(v.Index(i), free)
		}
	case reflect.Map:
		w.number(v.Len())
		w.maps = append(w.maps, v)
	case reflect.Bool:
		w.text = strconv.AppendBool(w.text, v.Bool())
	case reflect.String:
		w.text = strconv.AppendQuote(w.text, v.String())
	case reflect.Uint8:
		w.number(int(v.Uint()))
	case reflect.Int:
		w.number(int(v.Int()))
	case reflect.Float64:
		w.text = fmt.Appendf(w.text, "%x ", v.Float())
	case reflect.Int64:
		w.window(v.Addr().Interface().(*time.Duration))
	default:
		panic("plan: a shape cannot hold a " + v.Type().String())
	}
}

func (w *shapeWalk) window(window *time.Duration) {
	if w.text = strconv.AppendBool(w.text, *window == ir.Forever); *window != ir.Forever {
		w.windows = append(w.windows, window)
	}
}

func (w *shapeWalk) members(v reflect.Value, free bool) {
	switch t := v.Type(); t {
	case reflect.TypeFor[ir.Pos]():
	case reflect.TypeFor[ir.Type]():
		w.text = appendType(w.text, v.Interface().(ir.Type))
	default:
		for _, field := range shapeFields(t) {
			w.value(v.Field(field.index), free && !field.literal)
		}
	}
}

func (w *shapeWalk) pointer(v reflect.Value, free bool) {
	switch p := v.Interface().(type) {
	case *ir.Const:
		w.constant(p, free)
	case *ir.Call:
		w.call(p, free)
	case *ir.Param, *ir.Lookup:
		w.identity(v)
	default:
		if known := w.visited[p]; known != 0 {
			w.number(known)
			return
		}
		w.visited[p] = len(w.visited) + 1
		w.number(-1)
		w.firstVisit(v)
	}
}

func (w *shapeWalk) firstVisit(v reflect.Value) {
	switch p := v.Interface().(type) {
	case *ir.Var:
		w.value(reflect.ValueOf(p.Event), false)
	case *ir.Event:
		if w.events = append(w.events, p); w.whole {
			w.identity(reflect.ValueOf(w.plan.Event(p).Twin))
		}
	case *ir.Field:
		if p.Formula != nil {
			w.value(reflect.ValueOf(&p.Formula).Elem(), false)
			return
		}
		if w.text = appendType(strconv.AppendBool(w.text, p.Optional), p.Type); w.whole {
			w.number(slices.Index(w.owners[p].Fields, p))
		}
		w.value(reflect.ValueOf(w.owners[p]), false)
		w.fields[w.owners[p]] = append(w.fields[w.owners[p]], p)
	case *nfa.Filter:
		w.value(reflect.ValueOf(p.Event), false)
		if w.text = strconv.AppendBool(w.text, hasConditions(p)); hasConditions(p) {
			w.filters = append(w.filters, p)
		}
		for _, predicate := range p.Predicates {
			if predicate.Side != nil {
				w.value(reflect.ValueOf(predicate.Side), false)
			}
		}
	case *ir.Query:
		w.query(p)
	default:
		w.members(v.Elem(), true)
	}
}

// query writes out the clauses that are not in the automaton.
func (w *shapeWalk) query(q *ir.Query) {
	if q.Output != nil {
		w.identity(reflect.ValueOf(q))
	}
	w.number(int(q.Context))
	w.number(q.EventWindow)
	w.window(&q.Window)
}

func (w *shapeWalk) call(call *ir.Call, free bool) {
	w.number(int(call.Op))
	w.number(len(call.Args))
	w.identity(reflect.ValueOf(call.Func))
	w.text = appendType(w.text, call.T)
	for _, arg := range call.Args {
		_, constant := arg.(*ir.Const)
		w.value(reflect.ValueOf(&arg).Elem(), free && (!constant || takesAnyValue(call.Op)))
	}
}

// takesAnyValue reports whether an operator's code is the same for a constant and for a variable.
func takesAnyValue(op ir.Op) bool {
	return op.Info().Compares || slices.Contains([]ir.Op{ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpCoalesce, ir.OpContains, ir.OpStartsWith, ir.OpEndsWith,
		ir.OpCase, ir.OpConcat, ir.OpReplace, ir.OpBitAnd}, op)
}

func (w *shapeWalk) constant(c *ir.Const, free bool) {
	w.text = appendType(w.text, c.T)
	if free && !c.Null && slices.Contains([]ir.Kind{ir.Int, ir.Float, ir.String, ir.Duration}, c.T.Kind) {
		w.constants = append(w.constants, c)
		return
	}
	w.text = fmt.Appendf(w.text, "%t %d %x %q %t %s;", c.Null, c.Int, c.Float, c.String, c.Bool, c.IP)
}

type shapeField struct {
	index   int
	literal bool // its constants cannot be columns
}

var knownFields sync.Map // from a struct's reflect.Type to its []shapeField

func shapeFields(t reflect.Type) (fields []shapeField) {
	if known, ok := knownFields.Load(t); ok {
		return known.([]shapeField)
	}
	for i := range t.NumField() {
		if f := t.Field(i); (f.IsExported() || f.Anonymous) && f.Tag.Get("shape") != "-" {
			fields = append(fields, shapeField{i, f.Tag.Get("shape") == "literal"})
		}
	}
	knownFields.Store(t, fields)
	return fields
}
