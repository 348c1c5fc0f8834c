package ir

// Op names an operator or a built-in function. "Whole" kinds are Int, Time and Duration.
// The order of the constants means nothing: ask Info.
type Op uint8

const (
	NoOp Op = iota // stands for "none" in an OpInfo; no Call has it

	OpAnd // two or more operands, in SQL's three-valued logic
	OpOr
	OpNot
	OpIsNull // never null
	OpIsTrue // never null

	OpEq // both operands have one Kind; Bool has no order
	OpNe
	OpLt
	OpLe
	OpGt
	OpGe
	OpIn     // Args[1:] are constants of Args[0]'s Kind, distinct and not null
	OpInCIDR // Args[1:] are string constants that spell prefixes

	OpAdd // both operands are Float, or both whole; whole numbers wrap around
	OpSub
	OpMul
	OpDiv     // Float only; null for a zero divisor
	OpMod     // whole only; null for a zero divisor
	OpNeg     // Float or whole
	OpConvert // whole to Float, or Float to whole: truncated, saturating, and 0 for NaN

	OpAbs   // Float or whole
	OpRound // Float to Float, halves away from zero; an Int constant may give the decimal places
	OpLower
	OpUpper
	OpLen // in code points
	OpContains
	OpStartsWith
	OpEndsWith
	OpCoalesce
	OpHour    // 0 to 23, in the matcher's time zone
	OpWeekday // 0 for Sunday to 6, in the matcher's time zone

	// Args[0] fits any of the patterns Args[1:]. Where there are several, they are distinct constants
	// in valid UTF-8, and not null.
	OpLike    // % is any text, _ one code point, and \ escapes either
	OpILike   // the same, with both sides in lower case
	OpGlob    // * is any text, ? one code point, and [a-c] or [^a-c] a class
	OpIGlob   // the same, with both sides in lower case
	OpMatches // constant regular expressions, not anchored
	// It fits all of them, and there are several.
	OpLikeAll
	OpILikeAll
	OpGlobAll
	OpIGlobAll
	OpMatchesAll

	OpCase // each condition and its result, and last the result of ELSE

	OpConcat    // two or more Strings
	OpSubstr    // a String, a place and perhaps a length, in code points; null for a negative length
	OpSplitPart // a String, a separator and a number
	OpReplace
	OpTrim
	OpExtract // Args[1] is a constant regular expression
	OpNetwork // an IP, its bits and perhaps those for IPv6; null if it has too few
	OpSqrt
	OpLn
	OpFloor // Float to Int
	OpCeil
	OpBitAnd
	OpToInt    // from a String or a Float
	OpToFloat  // from a String
	OpToIP     // from a String
	OpToTime   // from a String, or from seconds as an Int or a Float
	OpToString // from any other scalar

	OpNumber      // String to Float; null unless the text, less surrounding space, is a decimal number
	OpCompareInt  // a String and an Int to -1, 0 or 1, exactly; null if OpNumber is
	OpCompareText // two Strings to -1, 0 or 1: as numbers if both spell one, or else as text

	OpDistance // four Floats, the latitude and longitude of two places in degrees, to kilometres over the globe

	OpSize // of a list
	OpItem // a list and an Int, which counts from 1; null if there is no such item
	OpAny  // a list, its Item and a test of that: the OR of the test over all items
	OpAll  // the same, with AND

	OpLookup // Args[1] is a *Lookup, which says what a set or a table is asked about Args[0]

	OpGo // applies Func, to any number of operands; see Call.StrictArgs for nulls
)

// OpInfo is what the compiler knows about an operator, apart from its types and its meaning.
type OpInfo struct {
	// Text spells it in a query. Snapshots store printed expressions, so it can never change.
	Text  string
	Binds Precedence
	// Costly says that it takes more than a few instructions, so that its result is worth keeping.
	Costly bool
	// Compares says that it is one of =, !=, <, <=, > and >=.
	Compares bool
	// Opposite is the comparison that holds where this one is false, unless an operand is NaN.
	Opposite Op
	// Mirrored means the same with its two operands swapped.
	Mirrored Op
	// Dual is what De Morgan's laws turn it into.
	Dual Op
	// SeesNull says that a null operand need not make it null. For OpGo, see Call.StrictArgs.
	SeesNull bool
	// Partial says that it is null for some operands that are not. See Call.MayGiveNull.
	Partial bool
	// ReadsZone says that it depends on the matcher's time zone.
	ReadsZone bool
	// MakesText says that it may write a string in the matcher's scratch space.
	MakesText bool
	// Match is set if it tests a text against patterns.
	Match *TextMatch
}

// Precedence is how tightly an operator holds its operands. The greater binds more tightly.
type Precedence uint8

const (
	BindsOr Precedence = iota + 1
	BindsAnd
	BindsNot
	BindsTest
	BindsSum
	BindsProduct
	BindsSign
	BindsCall
)

var ops = []OpInfo{
	OpAnd:    {Text: "AND", Binds: BindsAnd, Dual: OpOr, SeesNull: true},
	OpOr:     {Text: "OR", Binds: BindsOr, Dual: OpAnd, SeesNull: true},
	OpNot:    {Text: "NOT", Binds: BindsNot},
	OpIsNull: {Text: "IS NULL", Binds: BindsTest, SeesNull: true},
	OpIsTrue: {Text: "IS TRUE", Binds: BindsTest, SeesNull: true},

	OpEq:     {Text: "=", Binds: BindsTest, Compares: true, Opposite: OpNe, Mirrored: OpEq},
	OpNe:     {Text: "!=", Binds: BindsTest, Compares: true, Opposite: OpEq, Mirrored: OpNe},
	OpLt:     {Text: "<", Binds: BindsTest, Compares: true, Opposite: OpGe, Mirrored: OpGt},
	OpLe:     {Text: "<=", Binds: BindsTest, Compares: true, Opposite: OpGt, Mirrored: OpGe},
	OpGt:     {Text: ">", Binds: BindsTest, Compares: true, Opposite: OpLe, Mirrored: OpLt},
	OpGe:     {Text: ">=", Binds: BindsTest, Compares: true, Opposite: OpLt, Mirrored: OpLe},
	OpIn:     {Text: "IN", Binds: BindsTest},
	OpInCIDR: {Text: "IN CIDR", Binds: BindsTest, Costly: true},

	OpAdd:     {Text: "+", Binds: BindsSum, Mirrored: OpAdd},
	OpSub:     {Text: "-", Binds: BindsSum},
	OpMul:     {Text: "*", Binds: BindsProduct, Mirrored: OpMul},
	OpDiv:     {Text: "/", Binds: BindsProduct},
	OpMod:     {Text: "%", Binds: BindsProduct},
	OpNeg:     {Text: "-", Binds: BindsSign},
	OpConvert: {Text: "convert", Binds: BindsCall},

	OpAbs:        {Text: "abs", Binds: BindsCall},
	OpRound:      {Text: "round", Binds: BindsCall, Costly: true},
	OpLower:      {Text: "lower", Binds: BindsCall, Costly: true, MakesText: true},
	OpUpper:      {Text: "upper", Binds: BindsCall, Costly: true, MakesText: true},
	OpLen:        {Text: "len", Binds: BindsCall, Costly: true},
	OpContains:   {Text: "contains", Binds: BindsCall, Costly: true},
	OpStartsWith: {Text: "starts_with", Binds: BindsCall, Costly: true},
	OpEndsWith:   {Text: "ends_with", Binds: BindsCall, Costly: true},
	OpCoalesce:   {Text: "coalesce", Binds: BindsCall, Costly: true, SeesNull: true},
	OpHour:       {Text: "hour", Binds: BindsCall, Costly: true, ReadsZone: true},
	OpWeekday:    {Text: "weekday", Binds: BindsCall, Costly: true, ReadsZone: true},

	OpLike:       matching("LIKE", TextMatch{LikeSyntax, false, OpLike, OpLikeAll}),
	OpLikeAll:    matching("LIKE", TextMatch{LikeSyntax, false, OpLike, OpLikeAll}),
	OpILike:      matching("ILIKE", TextMatch{LikeSyntax, true, OpILike, OpILikeAll}),
	OpILikeAll:   matching("ILIKE", TextMatch{LikeSyntax, true, OpILike, OpILikeAll}),
	OpGlob:       matching("GLOB", TextMatch{GlobSyntax, false, OpGlob, OpGlobAll}),
	OpGlobAll:    matching("GLOB", TextMatch{GlobSyntax, false, OpGlob, OpGlobAll}),
	OpIGlob:      matching("IGLOB", TextMatch{GlobSyntax, true, OpIGlob, OpIGlobAll}),
	OpIGlobAll:   matching("IGLOB", TextMatch{GlobSyntax, true, OpIGlob, OpIGlobAll}),
	OpMatches:    matching("MATCHES", TextMatch{RegexpSyntax, false, OpMatches, OpMatchesAll}),
	OpMatchesAll: matching("MATCHES", TextMatch{RegexpSyntax, false, OpMatches, OpMatchesAll}),

	OpCase: {Text: "CASE", Binds: BindsCall, Costly: true, SeesNull: true},

	OpConcat:    {Text: "concat", Binds: BindsCall, Costly: true, MakesText: true},
	OpSubstr:    {Text: "substr", Binds: BindsCall, Costly: true},
	OpSplitPart: {Text: "split_part", Binds: BindsCall, Costly: true, Partial: true},
	OpReplace:   {Text: "replace", Binds: BindsCall, Costly: true, MakesText: true},
	OpTrim:      {Text: "trim", Binds: BindsCall, Costly: true},
	OpExtract:   {Text: "extract", Binds: BindsCall, Costly: true, Partial: true},
	OpNetwork:   {Text: "network", Binds: BindsCall, Costly: true},
	OpSqrt:      {Text: "sqrt", Binds: BindsCall, Costly: true, Partial: true},
	OpLn:        {Text: "ln", Binds: BindsCall, Costly: true, Partial: true},
	OpFloor:     {Text: "floor", Binds: BindsCall, Costly: true, Partial: true},
	OpCeil:      {Text: "ceil", Binds: BindsCall, Costly: true, Partial: true},
	OpBitAnd:    {Text: "bit_and", Binds: BindsCall},
	OpToInt:     {Text: "to_int", Binds: BindsCall, Costly: true, Partial: true},
	OpToFloat:   {Text: "to_float", Binds: BindsCall, Costly: true, Partial: true},
	OpToIP:      {Text: "to_ip", Binds: BindsCall, Costly: true, Partial: true},
	OpToTime:    {Text: "to_time", Binds: BindsCall, Costly: true, Partial: true, ReadsZone: true},
	OpToString:  {Text: "to_string", Binds: BindsCall, Costly: true, MakesText: true},

	OpNumber:      {Text: "number", Binds: BindsCall, Costly: true},
	OpCompareInt:  {Text: "compare", Binds: BindsCall, Costly: true},
	OpCompareText: {Text: "compare", Binds: BindsCall, Costly: true},

	OpDistance: {Text: "distance_km", Binds: BindsCall, Costly: true},

	OpSize: {Text: "len", Binds: BindsCall},
	OpItem: {Text: "[]", Binds: BindsCall},
	OpAny:  {Text: "any", Binds: BindsCall, Costly: true, SeesNull: true},
	OpAll:  {Text: "all", Binds: BindsCall, Costly: true, SeesNull: true},

	OpLookup: {Text: "lookup", Binds: BindsCall, Costly: true},

	OpGo: {Binds: BindsCall, Costly: true}, // its Func spells it
}

func matching(text string, match TextMatch) OpInfo {
	return OpInfo{Text: text, Binds: BindsTest, Costly: true, MakesText: match.Folds, Match: &match}
}

// Info describes the operator.
func (op Op) Info() *OpInfo { return &ops[op] }

func (op Op) String() string { return op.Info().Text }

// Ops lists every operator.
func Ops() []Op {
	var all []Op
	for i := range ops {
		if Op(i) != NoOp {
			all = append(all, Op(i))
		}
	}
	return all
}
