package syntax

import (
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/cepgen/cepgen/compiler/ir"
)

// Span is the stretch of a file that a statement or clause covers.
type Span struct {
	Tokens []lexer.Token
}

// At is where the span starts.
func (s Span) At() ir.Pos { return place(s.Tokens[0].Pos) }

// Statement is a statement of a query file. One of its members is set.
type Statement struct {
	Span
	Event  *Event  `parser:"( @@"`
	Import *Import `parser:"| 'IMPORT' @@"`
	Param  *Param  `parser:"| 'PARAM' @@"`
	Define *Define `parser:"| 'DEFINE' @@"`
	Set    *Set    `parser:"| 'SET' @@"`
	Table  *Table  `parser:"| 'TABLE' @@"`
	Query  *Query  `parser:"| @@ ) ';'?"`
}

// Import makes a Go package's names available.
type Import struct {
	Name *Name `parser:"@@?"`
	Path Text  `parser:"@@"`
}

// Param declares a parameter. Without a type, it has that of its value.
type Param struct {
	Name  Name  `parser:"@@"`
	Type  *Name `parser:"@@?"`
	Value Expr  `parser:"'=' @@"`
}

// Event declares a type of event.
type Event struct {
	Name    Name     `parser:"'EVENT' @@"`
	Binding *Binding `parser:"('=' @@"`
	From    *From    `parser:"| ('FROM' @@)?"`
	Fields  []*Field `parser:"'{' (@@ ','?)* '}')"`
}

// Binding names the Go struct of an event, and perhaps the field that is its time.
type Binding struct {
	Type []TypeName `parser:"@@ ('.' @@)?"`
	Time []Name     `parser:"('TIME' @@ ('.' @@)*"`
	Unit *Name      `parser:"('(' @@ ')')?)?"`
}

// From says which records are events of a type.
type From struct {
	Line     *Text   `parser:"  'LINE' @@"`
	Selector Regular `parser:"| @@"`
}

// Field declares a member of an event.
type Field struct {
	Name     Name      `parser:"@@"`
	Type     FieldType `parser:"@@"`
	Optional bool      `parser:"@'?'?"`
	Path     *Path     `parser:"('=' @@"`
	Else     []*Path   `parser:"('|' @@)*"`
	Value    Expr      `parser:"| ':=' @@)?"`
}

// FieldType is a type's name, or that of a list's items, and for a time its layout or unit.
type FieldType struct {
	List   bool        `parser:"( @('[' ']')"`
	Name   Name        `parser:"@@ | @@ )"`
	Format *TimeFormat `parser:"('(' @@ ')')?"`
}

// TimeFormat is the argument of time( ).
type TimeFormat struct {
	Layout *Text `parser:"  @@"`
	Unit   *Name `parser:"| @@"`
}

// Query is a pattern and its clauses.
type Query struct {
	Span
	Name    *TypeName `parser:"('QUERY' @@"`
	Private bool      `parser:"@'PRIVATE'? 'PATTERN' | 'PATTERN')"`
	Pattern Pattern   `parser:"@@"`
	Clauses []*Clause `parser:"@@*"`
}

// Clause is a clause of a query. One of its members is set.
type Clause struct {
	Span
	By       []*Item      `parser:"  'BY' @@ (',' @@)*"`
	Where    Expr         `parser:"| 'WHERE' @@"`
	Having   Expr         `parser:"| 'HAVING' @@"`
	Within   *Window      `parser:"| 'WITHIN' @@"`
	Until    *Trigger     `parser:"| 'UNTIL' @@"`
	Match    *Name        `parser:"| 'MATCH' @@"`
	Context  *Name        `parser:"| 'CONTEXT' @@"`
	Suppress *QuietSpell  `parser:"| 'SUPPRESS' @@"`
	History  *History     `parser:"| 'HISTORY' @@"`
	Meta     []*MetaEntry `parser:"| 'META' '(' @@ (',' @@)* ')'"`
	Return   []*Item      `parser:"| 'RETURN' @@ (',' @@)*"`
}

// Item is a key or a column.
type Item struct {
	Expr Expr  `parser:"@@"`
	As   *Name `parser:"('AS' @@)?"`
}

// Window is a duration, a period of the calendar, a number of events, or FOREVER.
type Window struct {
	Forever bool     `parser:"  @'FOREVER'"`
	Each    *Literal `parser:"| 'EACH' @@"`
	Size    *Literal `parser:"| @@"`
	Events  bool     `parser:"  @'EVENTS'?"`
}

// Trigger is the Type(filter) of UNTIL and SUPPRESS UNTIL.
type Trigger struct {
	Type   TypeName `parser:"@@"`
	Filter Expr     `parser:"('(' @@ ')')?"`
}

// History is the rest of a HISTORY clause.
type History struct {
	Type   TypeName    `parser:"@@"`
	Filter Expr        `parser:"('(' @@ ')')?"`
	Var    historyName `parser:"@@"`
	Size   *Literal    `parser:"'OVER' @@"`
	Events bool        `parser:"@'EVENTS'?"`
}

// QuietSpell is the argument of SUPPRESS.
type QuietSpell struct {
	Until *Trigger `parser:"  'UNTIL' @@"`
	For   *Literal `parser:"| @@"`
}

// StreamStatement is a statement of a stream file. One of its members is set.
type StreamStatement struct {
	Span
	Create *Creation    `parser:"( 'CREATE' @@"`
	In     *Input       `parser:"| 'IN' @@"`
	Out    []DollarName `parser:"| 'OUT' @@ (',' @@)* ) ';'?"`
}

// Creation is what follows create.
type Creation struct {
	Pattern *TreePattern `parser:"  'PATTERN' @@"`
	Stream  *Stream      `parser:"| 'STREAM' @@"`
}

// TreePattern is the rest of create pattern.
type TreePattern struct {
	Name  DollarName `parser:"@@"`
	Tree  Regular    `parser:"@@"`
	Where Expr       `parser:"('WHERE' @@)?"`
}

// Input is the rest of in.
type Input struct {
	Name    DollarName  `parser:"@@"`
	Address Text        `parser:"@@"`
	Format  *TimeFormat `parser:"('TIME' ('(' @@ ')'"`
	Located *Path       `parser:"@@?"`
	Time    *Path       `parser:"| @@))?"`
}

// Stream is the rest of create stream.
type Stream struct {
	Name    DollarName      `parser:"@@"`
	Builds  Constructor     `parser:"@@"`
	From    Regular         `parser:"'FROM' @@"`
	Clauses []*StreamClause `parser:"@@*"`
}

// Constructor is the element that a stream builds. Its form says how the stream takes its pairs.
type Constructor struct {
	InOrder  *Element `parser:"  '{' @@ '}'"`
	AnyOrder *Element `parser:"| '=' @@"`
}

// Element is <tag(part, ...)/>.
type Element struct {
	Tag   NodeName `parser:"'<' @@"`
	Parts []*Part  `parser:"('(' (@@ (',' @@)*)? ')')? '/>'"`
}

// Part is an element or a value.
type Part struct {
	Element *Element `parser:"  @@"`
	Value   Expr     `parser:"| @@"`
}

// StreamClause is a clause of create stream. One of its members is set.
type StreamClause struct {
	Span
	Join    []Expr          `parser:"  'JOIN' @@ (',' @@)*"`
	Where   Expr            `parser:"| 'WHERE' @@"`
	Having  Expr            `parser:"| 'HAVING' @@"`
	Within  []*StreamWindow `parser:"| 'WITHIN' @@ (',' @@)*"`
	Match   *Name           `parser:"| 'MATCH' @@"`
	Context *Name           `parser:"| 'CONTEXT' @@"`
}

// StreamWindow is a window of a stream. One of its members is set.
type StreamWindow struct {
	Span
	Time    *Literal `parser:"  'TIME' '(' @@ ')'"`
	Count   *Literal `parser:"| 'COUNT' '(' @@ ')'"`
	Until   Regular  `parser:"| 'UNTIL' '(' @@ ')'"`
	Forever bool     `parser:"| @'FOREVER'"`
}
