package program

import (
	"fmt"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
)

func emitShardKey(f *jen.File, p *ir.Program, keys map[*ir.Event][]*ir.Field) {
	f.Line()
	f.Comment("shardKey hashes the key of an event. One that no query sees may go to any shard.")
	f.Func().Id("shardKey").Params(entryParams()...).Params(jen.Id("hash").Uint64()).Block(
		jen.Switch(jen.Id("e").Dot("Type")).BlockFunc(func(g *jen.Group) {
			for _, e := range p.Events {
				if keys[e] != nil {
					g.Case(jen.Id(names.Kind(e))).Block(hashStatements(e, keys[e])...)
				}
			}
		}),
		jen.Return(jen.Id("hash")),
	)
}

func hashStatements(e *ir.Event, key []*ir.Field) []jen.Code {
	statements := []jen.Code{jen.Id("event").Op(":=").Qual(decodePath, "Event").Types(jen.Id(names.Event(e))).Call(jen.Id("b"), jen.Id("e"))}
	for _, field := range key {
		part := jen.Id("event").Dot(goname.Field(field))
		if field.Optional {
			part.Dot("Value")
		}
		statements = append(statements, jen.Id("hash").Op("=").Qual(hostPath, hasher(field.Type.Kind)).Call(jen.Id("hash"), part))
	}
	return statements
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
