package codegen

import (
	"cmp"
	"fmt"

	"github.com/dave/jennifer/jen"

	"github.com/cepgen/cepgen/codegen/expr"
	"github.com/cepgen/cepgen/codegen/gosrc"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/nfa"
	"github.com/cepgen/cepgen/nfa/plan"
)

// space spells one table of keys. Queries with no key have one state in place of a table.
type space struct {
	*generator
	*receiver
	*plan.Table
	stem    string
	field   string // of the matcher
	state   string // the type of what one key holds
	scope   *scope // of its fields
	holds   block
	chains  []string
	keyName string // of a key of several parts
	keyType jen.Code
}

func (g *generator) addSpace(ks *plan.Table, r *receiver) {
	stem := "Unkeyed"
	if len(ks.Kinds) > 0 {
		stem = "By"
		for _, part := range ks.Sides[ks.Families[0].Sees[0]][0].Key {
			stem += goname.Exported(describe(part))
		}
	}
	s := &space{generator: g, receiver: r, Table: ks, stem: stem, scope: newScope("uses")}
	s.field, s.state = r.name(ks, goname.Unexported(stem)), g.global(ks, stem)
	s.keyName = g.global(ks, stem+"Key")
	if s.keyType = jen.Id(s.keyName); len(ks.Kinds) == 1 {
		s.keyType = keyPartType(ks.Kinds[0])
	}
	g.spaces[ks], g.codedSpaces = s, append(g.codedSpaces, s)
}

// addChain gives each key a chain of runs, and returns Go for it.
func (s *space) addChain(owner any, base string) string {
	chain := s.addToKey(owner, base, code("runtime.Chain"))
	s.chains = append(s.chains, chain)
	return chain
}

func (s *space) addToKey(owner any, base string, goType jen.Code) string {
	name := s.scope.name(owner, base)
	s.holds.Add("$ $", name, goType)
	return "k." + name
}

// counted is the statement that notes a run added (++) or ended (--), where one chain cannot tell.
func (s *space) counted(change string) block {
	if s.Chains == 1 {
		return nil
	}
	return lines("k.uses$", change)
}

// stateAt is Go for the state of the key with this id.
func (s *space) stateAt(id string) jen.Code {
	if !s.Hashed() {
		return code("&$", s.field)
	}
	return code("&$.At($).State", s.field, id)
}

// freeIfIdle frees key, whose state is k, if it holds nothing. The method is Remove or Release.
func (s *space) freeIfIdle(method string) block {
	if !s.Hashed() {
		return nil
	}
	return lines("if $ == 0 {\n$.$(key)\n}", s.uses(), s.field, method)
}

// atKeyOfRun runs body with the state k of run r's key, and then frees that if it is idle.
func (s *space) atKeyOfRun(body block) block {
	return let("key", code("r.Key"), let("k", s.stateAt("key"), append(body, s.freeIfIdle("Release")...)))
}

func (s *space) uses() string {
	if s.Chains == 1 {
		return s.chains[0] + ".Len"
	}
	return "k.uses"
}

func (s *space) emit() {
	if s.Chains == 0 {
		return
	}
	if len(s.counted("++")) > 0 {
		s.holds.Add("uses uint32 // the runs in all the chains")
	}
	s.declareStruct(gosrc.Comment("%s is what one key holds.", s.state), s.state, s.holds)
	if !s.Hashed() {
		s.addField(s.field, code("$", s.state))
		return
	}
	s.addField(s.field, code("runtime.Keys[$, $]", s.keyType, s.state))
	s.setup.Add("$.Start(&m.core)", s.field)
	s.declareKey()
}

func (s *space) declareKey() {
	if len(s.Kinds) > 1 {
		var parts block
		for i, kind := range s.Kinds {
			parts.Add("part$ $", i+1, keyPartType(kind))
		}
		s.declareStruct(gosrc.Comment("%s is a key of several parts.", s.keyName), s.keyName, parts)
	}
}

// looseSpace spells keys like these, for a table that holds no runs.
func (g *generator) looseSpace(stem string, key []ir.Expr) *space {
	table := &plan.Table{KeySpace: &nfa.KeySpace{}}
	for _, part := range key {
		table.Kinds = append(table.Kinds, part.Type().Kind)
	}
	s := &space{generator: g, receiver: g.receiver, Table: table, stem: stem, keyName: g.global(table, stem+"Key")}
	if s.keyType = jen.Id(s.keyName); len(key) == 1 {
		s.keyType = keyPartType(table.Kinds[0])
	}
	s.declareKey()
	return s
}

func keyPartType(kind ir.Kind) jen.Code {
	switch kind {
	case ir.String:
		return code("runtime.TextKey")
	case ir.IP:
		return code("netip.Addr")
	}
	return jen.Int64()
}

// keyValue is the key of an event under one side.
type keyValue struct {
	code    jen.Code
	parts   []jen.Code
	valid   term
	scratch bool
}

func (s *space) keyOf(side *nfa.Side) keyValue { return s.keyBy(s.eventSpeller(), side.Key) }

func (s *space) keyBy(speller expr.Speller, parts []ir.Expr) keyValue {
	key := spellKey(speller, s.Kinds, parts)
	if key.code = code("${$}", s.keyType, gosrc.List(key.parts...)); len(key.parts) == 1 {
		key.code = key.parts[0]
	}
	return key
}

// keyParts is keyOf, but leaves the parts apart.
func (g *generator) keyParts(table *plan.Table, side *nfa.Side) keyValue {
	return spellKey(g.eventSpeller(), table.Kinds, side.Key)
}

func spellKey(speller expr.Speller, kinds []ir.Kind, parts []ir.Expr) (key keyValue) {
	for i, part := range parts {
		v := speller.Value(part)
		if _, constant := part.(*ir.Const); constant && kinds[i] == ir.Int {
			v.Code = expr.Atom("int64($)", v.Code)
		}
		v = asKeyPart(v, kinds[i])
		key.valid, key.scratch, key.parts = expr.And(key.valid, v.Valid), key.scratch || v.Scratch, append(key.parts, v.Code.Code())
	}
	return key
}

// asKeyPart converts a computed value to its keyPartType.
func asKeyPart(v expr.Value, kind ir.Kind) expr.Value {
	switch kind {
	case ir.String:
		v.Code = expr.Atom("m.core.Seed.Text($)", v.Code)
	case ir.Float:
		v.Code, v.Valid = expr.Atom("runtime.FloatKey($)", v.Code), expr.And(v.Valid, expr.Not(expr.Atom("math.IsNaN($)", v.Code)))
	case ir.Bool:
		v.Code = expr.Atom("runtime.Pick[int64]($, 1, 0)", v.Code)
	}
	return v
}

func hashOfKind(kind ir.Kind) string {
	return "m.core.Seed." + cmp.Or(map[ir.Kind]string{ir.String: "HashText", ir.IP: "HashIP"}[kind], "HashInt")
}

func (s *space) part(value string, i int) string {
	if len(s.Kinds) == 1 {
		return value
	}
	return fmt.Sprintf("%s.part%d", value, i+1)
}

// countKeyless counts an event for which some query's key is null.
func (g *generator) countKeyless(e *plan.Event) block {
	var keyless []term
	for _, table := range e.Keyed {
		none := expr.True
		for _, side := range table.Sides[e.Event] {
			none = expr.And(none, expr.Not(g.keyParts(table, side).valid))
		}
		keyless = append(keyless, none)
	}
	return expr.If(expr.Or(keyless...), lines("m.core.Counts.Keyless++"))
}

// hash is Go for the function that hashes a key.
func (s *space) hash() string {
	if len(s.Kinds) == 1 {
		return hashOfKind(s.Kinds[0])
	}
	return s.helper(s.Table, "hash"+s.stem, func(name string) jen.Code {
		var words []jen.Code
		for i, kind := range s.Kinds {
			switch part := s.part("value", i); kind {
			case ir.String:
				words = append(words, code("$.Lo", part), code("$.Hi", part))
			case ir.IP:
				words = append(words, code("m.core.Seed.IP($)", part))
			default:
				words = append(words, code("uint64($)", part))
			}
		}
		hash := words[0]
		for _, word := range words[1:] {
			hash = code("m.core.Seed.Mix($, $)", hash, word)
		}
		return s.methodDecl(name, "hashes a key.", "(value $) uint32 {\nreturn runtime.Narrow($)\n}", s.keyType, hash)
	})
}
