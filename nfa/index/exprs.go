package index

// Expressions are numbered from the leaves up, so that equal ones get the same number without being
// printed or compared whole.

import (
	"encoding/binary"

	"github.com/cepgen/cepgen/compiler/ir"
)

type exprID int

type exprTable struct {
	ids       map[any]exprID // by a leaf's value or pointer, a pathKey or a callKey
	calls     map[*ir.Call]exprID
	callsUser []bool // by id
}

type callKey struct {
	op       ir.Op
	result   ir.Type
	function *ir.Func
	args     string
}

type pathKey struct {
	kind ir.Kind
	text string
}

func newExprTable() *exprTable {
	return &exprTable{ids: map[any]exprID{}, calls: map[*ir.Call]exprID{}}
}

func (t *exprTable) id(e ir.Expr) exprID {
	switch e := e.(type) {
	case *ir.Const:
		return t.number(*e, false)
	case *ir.Item:
		return t.number(*e, false)
	case *ir.FieldRef:
		return t.number(*e, false)
	case *ir.NodeText, *ir.NodeExists:
		return t.number(pathKey{e.Type().Kind, ir.FormatExpr(e, nil)}, false)
	case *ir.Call:
		id, known := t.calls[e]
		if !known {
			id = t.numberCall(e)
			t.calls[e] = id
		}
		return id
	}
	return t.number(e, false)
}

func (t *exprTable) numberCall(e *ir.Call) exprID {
	callsUser := e.Op == ir.OpGo && e.Func.Sort == ir.UserFunc
	var args []byte
	for _, arg := range e.Args {
		id := t.id(arg)
		args, callsUser = binary.AppendUvarint(args, uint64(id)), callsUser || t.callsUser[id]
	}
	return t.number(callKey{e.Op, e.T, e.Func, string(args)}, callsUser)
}

func (t *exprTable) number(key any, callsUser bool) exprID {
	id, known := t.ids[key]
	if !known {
		id = exprID(len(t.callsUser))
		t.ids[key], t.callsUser = id, append(t.callsUser, callsUser)
	}
	return id
}
