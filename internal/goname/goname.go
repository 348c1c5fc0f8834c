// Package goname turns the names in a query file into Go names. The compiler uses it to find names
// that would collide, and every emitter uses it, so that matchers, decoders and encoders agree.
package goname

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cepgen/cepgen/compiler/ir"
)

// initialisms are written in capitals. The list is part of the generated API and cannot grow.
var initialisms = map[string]bool{
	"acl": true, "api": true, "ascii": true, "cpu": true, "css": true, "dns": true, "eof": true,
	"guid": true, "html": true, "http": true, "https": true, "id": true, "ip": true, "json": true,
	"qps": true, "ram": true, "rpc": true, "sla": true, "smtp": true, "sql": true, "ssh": true,
	"tcp": true, "tls": true, "ttl": true, "udp": true, "ui": true, "uid": true, "uri": true,
	"url": true, "utf8": true, "uuid": true, "vm": true, "xml": true,
}

// Exported turns a name from a query file into an exported Go name: user_id is UserID.
func Exported(name string) string {
	var b strings.Builder
	for _, word := range strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if initialisms[word] {
			b.WriteString(strings.ToUpper(word))
			continue
		}
		first, size := utf8.DecodeRuneInString(word)
		b.WriteRune(unicode.ToUpper(first))
		b.WriteString(word[size:])
	}
	if first, _ := utf8.DecodeRuneInString(b.String()); !unicode.IsUpper(first) {
		return "X" + b.String()
	}
	return b.String()
}

// Unexported lowers the start of an exported Go name: IPScan is ipScan.
func Unexported(name string) string {
	runes := []rune(name)
	for i := 0; i < len(runes) && unicode.IsUpper(runes[i]); i++ {
		if i > 0 && i+1 < len(runes) && unicode.IsLower(runes[i+1]) {
			break
		}
		runes[i] = unicode.ToLower(runes[i])
	}
	return string(runes)
}

// Names spells the package-level names of one generated file.
type Names struct {
	Prefix string // from --prefix; an exported Go name, or empty
}

// Public prefixes a fixed name of the API, such as Matcher, Handlers, Options or Optional.
func (n Names) Public(name string) string { return n.Prefix + name }

// Private spells an unexported package-level name that is unlikely to meet one of the user's.
func (n Names) Private(name string) string { return "ceq" + n.Prefix + name }

// Tracer is the package-level variable that holds the tracer, in a build that has one.
func (n Names) Tracer() string { return n.Private("Why") }

// MetaLookup is the function that gives a query's META.
func (n Names) MetaLookup() string { return n.Public("QueryMeta") }

// MetaTable is the meta.Table behind MetaLookup.
func (n Names) MetaTable() string { return n.Private("Meta") }

// Constructor is the name of NewMatcher.
func (n Names) Constructor() string { return "New" + n.Prefix + "Matcher" }

// Event is the name of an event's struct.
func (n Names) Event(e *ir.Event) string {
	if e.Struct != nil {
		return n.Private("Flat" + Exported(e.Name) + "Event")
	}
	if e.Query != nil && e.Query.Output == e {
		return n.Prefix + Exported(e.Name) + "Event"
	}
	return n.Prefix + Exported(e.Name)
}

// Flatten is the function that fills that struct from the user's, where the decoders need one.
func (n Names) Flatten(e *ir.Event) string { return n.Private("Flatten" + Exported(e.Name)) }

// Kind is the name of the untyped constant that holds an event's index in Program.Events.
func (n Names) Kind(e *ir.Event) string { return n.Private("Kind" + Exported(e.Name)) }

// Match is the name of a query's match struct.
func (n Names) Match(q *ir.Query) string { return n.Prefix + Exported(q.Name) + "Match" }

// Handler is the query's field in Handlers.
func Handler(q *ir.Query) string { return Exported(q.Name) }

// PublicPush is the matcher's method that takes e from the user.
func PublicPush(e *ir.Event) string { return "Push" + Exported(e.Name) }

// Push is the method that takes the struct that Names.Event names. For an event that is bound to a
// struct of the user's, that is the engine's own.
func Push(e *ir.Event) string {
	if e.Struct != nil {
		return "pushFlat" + Exported(e.Name)
	}
	return PublicPush(e)
}

// Offer is the matcher's method func(e *Event, now int64) that hands e to the queries at once. It
// serves events that arise inside the matcher.
func Offer(e *ir.Event) string { return "offer" + Exported(e.Name) }

// Setter is the matcher's method that changes a parameter.
func Setter(p *ir.Param) string { return "Set" + Exported(p.Name) }

// Replacer is the matcher's method that replaces a set or a table.
func Replacer(s *ir.Set) string { return "Set" + Exported(s.Name) }

// Row is the name of the struct of a table's rows.
func (n Names) Row(table *ir.Set) string { return n.Prefix + Exported(table.Name) + "Row" }

// Sets is the package-level list of the declarations of sets and tables.
func (n Names) Sets() string { return n.Private("Sets") }

// Field is a field's name in its event's struct.
func Field(f *ir.Field) string {
	if f.Formula != nil { // its words alone would not tell a + b from a * b
		const mostRunes = 24
		words, sum := []rune(Exported(f.Name)), sha256.Sum256([]byte(f.Name+f.Type.String()))
		return string(words[:min(len(words), mostRunes)]) + "_" + hex.EncodeToString(sum[:4])
	}
	if f.Origin != nil {
		return f.Origin.Member
	}
	return Exported(f.Name)
}

// Column is a column's name in its match struct.
func Column(c *ir.Column) string { return Exported(c.Name) }
