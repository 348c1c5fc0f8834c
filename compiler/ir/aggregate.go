package ir

import "slices"

// A new aggregate function needs a row in the tables of this file, its Go in codegen/aggregates.go,
// and its meaning in internal/oracle.

// AggregateFunc names an aggregate.
type AggregateFunc uint8

const (
	Count AggregateFunc = iota
	Sum
	Avg
	Min
	Max
	First
	Last
	List
	Stddev
	Median
	Percentile
)

// AggregateInfo is all that the compiler knows about an aggregate function.
type AggregateInfo struct {
	Name  string
	Takes []Kind // the kinds of field that it applies to; nil for all
	Gives func(field Type) Type
	Empty EmptyValue
	// Fewest, if it is more than one, is how many values it needs not to be null.
	Fewest int
	// Distinct says that it may be written with DISTINCT.
	Distinct bool
	// Picks says that its result is one of the values that it is given.
	Picks bool
	// Keeps gives the running values that it is computed from. It is nil for first, last, list and
	// the ranks, which read the events themselves.
	Keeps func(field Type) []Accumulator
	Rank  RankRule

	// Nodes is what it gives over the nodes of a tree pattern's binding. Each such function is also
	// known to the decoder and to internal/treeoracle. The zero value refuses it there.
	Nodes NodeResult
	// Stream says how a stream statement applies it. The zero value refuses it there.
	Stream StreamRule
}

// Accepts reports whether the function applies to a field of a kind.
func (a *AggregateInfo) Accepts(k Kind) bool { return a.Takes == nil || slices.Contains(a.Takes, k) }

// Arguments is how many the function is written with.
func (a *AggregateInfo) Arguments() int {
	if a.Rank == GivenRank {
		return 2
	}
	return 1
}

// RankRule says where among its sorted values a function finds its result. Aggregate.Rank has the number.
type RankRule uint8

const (
	NoRank RankRule = iota
	MiddleRank
	GivenRank // by a second argument
)

// NodeResult is what an aggregate gives over the nodes that a binding takes in one event.
type NodeResult uint8

const (
	NotOverNodes NodeResult = iota
	NodeCount               // an Int
	NodeNumber              // a Float, from the texts that are numbers
	NodeChoice              // a String: the text of one of the nodes
)

// StreamRule is how a stream statement aggregates on two levels: a binding takes several nodes in
// each of several events, and an event keeps only a summary of its own.
type StreamRule uint8

const (
	NotInStreams  StreamRule = iota
	StreamAdds               // the sum of each event's own result
	StreamRepeats            // the same function again, over each event's own result
	StreamMean               // the sum of the events' sums, over the sum of their counts
	StreamTexts              // the function over the texts, which needs one node in each event
)

// EmptyValue is what an aggregate gives over no values.
type EmptyValue uint8

const (
	EmptyNull EmptyValue = iota
	EmptyZero
	EmptyList
)

var ordered = []Kind{Int, Float, String, Time, Duration}

// Aggregates is indexed by AggregateFunc.
var Aggregates = []AggregateInfo{
	Count: {Name: "count", Gives: always(Int), Empty: EmptyZero, Distinct: true, Keeps: keeps(Tally),
		Nodes: NodeCount, Stream: StreamAdds},
	Sum: {Name: "sum", Takes: []Kind{Int, Float, Duration}, Gives: sameType, Empty: EmptyZero, Keeps: sumOfKind,
		Nodes: NodeNumber, Stream: StreamAdds},
	Avg: {Name: "avg", Takes: []Kind{Int, Float}, Gives: always(Float), Keeps: keeps(Tally, FloatSum),
		Nodes: NodeNumber, Stream: StreamMean},
	Min: {Name: "min", Takes: ordered, Gives: sameType, Picks: true, Keeps: keeps(Least),
		Nodes: NodeNumber, Stream: StreamRepeats},
	Max: {Name: "max", Takes: ordered, Gives: sameType, Picks: true, Keeps: keeps(Greatest),
		Nodes: NodeNumber, Stream: StreamRepeats},
	First: {Name: "first", Gives: sameType, Picks: true,
		Nodes: NodeChoice, Stream: StreamRepeats},
	Last: {Name: "last", Gives: sameType, Picks: true,
		Nodes: NodeChoice, Stream: StreamRepeats},
	List: {Name: "list", Gives: listOf, Empty: EmptyList, Distinct: true,
		Stream: StreamTexts},
	Stddev:     {Name: "stddev", Takes: []Kind{Int, Float}, Gives: always(Float), Fewest: 2, Keeps: keeps(Deviation)},
	Median:     {Name: "median", Takes: []Kind{Int, Float}, Gives: always(Float), Rank: MiddleRank},
	Percentile: {Name: "percentile", Takes: []Kind{Int, Float}, Gives: always(Float), Rank: GivenRank},
}

// Info returns the function's row of Aggregates.
func (f AggregateFunc) Info() *AggregateInfo { return &Aggregates[f] }

func (f AggregateFunc) String() string { return f.Info().Name }

// AggregateNamed finds a function by its name in lower case.
func AggregateNamed(name string) (f AggregateFunc, found bool) {
	i := slices.IndexFunc(Aggregates, func(a AggregateInfo) bool { return a.Name == name })
	return AggregateFunc(i), i >= 0
}

// AggregateNames lists the functions that fit, in the table's order.
func AggregateNames(fits func(*AggregateInfo) bool) (names []string) {
	for i := range Aggregates {
		if fits(&Aggregates[i]) {
			names = append(names, Aggregates[i].Name)
		}
	}
	return names
}

// Accumulator is a running value that a thread keeps in place of its events. It passes over nulls.
type Accumulator uint8

const (
	Tally Accumulator = iota
	WholeSum
	FloatSum
	Least
	Greatest
	Deviation
)

// AccumulatorInfo says how an accumulator is stored.
type AccumulatorInfo struct {
	// Stored is its name in snapshots. Once released, it can never change.
	Stored string
	// Word names it in explain and in generated code.
	Word string
	// Words is its size in 64-bit words, or 0 if it holds one of the field's values, or null.
	Words int
	// Subtracts says that the value over a suffix is the difference of two running totals. The
	// others can only be merged.
	Subtracts bool
	// OfEvents says that it reads no value, so that one serves all the fields that are never null.
	OfEvents bool
}

var accumulators = []AccumulatorInfo{
	Tally:     {Stored: "count", Word: "count", Words: 1, Subtracts: true, OfEvents: true},
	WholeSum:  {Stored: "sum", Word: "sum", Words: 1, Subtracts: true},
	FloatSum:  {Stored: "floatsum", Word: "total", Words: 2},
	Least:     {Stored: "min", Word: "min"},
	Greatest:  {Stored: "max", Word: "max"},
	Deviation: {Stored: "deviation", Word: "deviation", Words: 6},
}

// Info describes the accumulator.
func (a Accumulator) Info() *AccumulatorInfo { return &accumulators[a] }

func sameType(field Type) Type { return field }

func always(k Kind) func(Type) Type { return func(Type) Type { return Type{Kind: k} } }

func listOf(field Type) Type {
	field.List = true
	return field
}

func keeps(all ...Accumulator) func(Type) []Accumulator {
	return func(Type) []Accumulator { return all }
}

func sumOfKind(field Type) []Accumulator {
	if field.Kind == Float {
		return []Accumulator{FloatSum}
	}
	return []Accumulator{WholeSum}
}
