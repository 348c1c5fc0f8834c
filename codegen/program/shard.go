package program

import (
	"fmt"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/gosrc"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
)

func emitShardKey(f *jen.File, p *ir.Program, keys map[*ir.Event][]*ir.Field) {
	choice := gosrc.Dispatch{Table: "ceqShardKeys", Selector: "e.Type", Params: jen.List(entryParams()...), Args: "b, e", Result: jen.Uint64()}
	for i, e := range p.Events {
		if keys[e] != nil {
			choice.Cases = append(choice.Cases, gosrc.Case{Value: i, Label: names.Kind(e), Body: hashStatements(e, keys[e])})
		}
	}
	statement, decls := choice.Code()
	f.Line()
	f.Comment("shardKey hashes the key of an event. One that no query sees may go to any shard.")
	f.Add(gosrc.Code("func shardKey($) uint64 {\n$\nreturn 0\n}\n\n$", choice.Params, statement, decls))
}

func hashStatements(e *ir.Event, key []*ir.Field) (statements gosrc.Block) {
	hash := jen.Lit(0)
	statements.Add("event := $[$](b, e)", jen.Qual(decodePath, "Event"), names.Event(e))
	for _, field := range key {
		part := jen.Id("event").Dot(goname.Field(field))
		if field.Optional {
			part.Dot("Value")
		}
		kind := field.Type.Kind
		if kind == ir.Go {
			kind, part = ir.String, gosrc.Code("runtime.BytesView($[:])", part)
		}
		hash = jen.Qual(hostPath, hasher(kind)).Call(hash, part)
	}
	return append(statements, jen.Return(hash))
}

// hasher names the host's function that hashes a field of that kind.
func hasher(kind ir.Kind) string {
	switch kind {
	case ir.Int:
		return "HashInt"
	case ir.String:
		return "HashString"
	case ir.IP:
		return "HashIP"
	default:
		panic(fmt.Sprintf("program: a field of kind %v cannot pick a shard", kind))
	}
}
