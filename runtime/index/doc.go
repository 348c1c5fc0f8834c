// Package index finds which of many conditions hold for an event. It is only for generated code.
//
// A [Source] holds an index as text. Its tables are built from that once a process, and never change.
// Each matcher has a [State]. For each event, generated code calls Begin, feeds every subject that is
// not null, and calls Judge. Package nfa/index explains the plan that the text spells out.
//
// [TextSet], [NumberSet], [AddressSet] and [PatternList] serve the large lists that stand outside any index.
//
// # Version 1 of the text
//
// A line is words with one space between, and texts are quoted as in Go. The items of each kind are
// numbered from 0, and stand in that order. An indented line adds to the item above it. A TARGET is
// a branch, "accept" or "reject". A CASING is "exact", "lower" or "upper".
//
//	conds COUNT
//	subject N text|int|float|bool|address "description"
//		cut ADDRESS                 an IPv6 address that keys are ranked by
//	atom N SUBJECT
//		range LOW HIGH              it holds for these keys,
//		literal CASING anywhere|prefix|suffix|whole "text"
//		present                     or for any text
//		proves COND...              these hold when it does
//		wakes RULE TARGET           the rule holds if the program accepts
//		enables SUBPROGRAM TARGET   likewise, but run only if the subprogram is called
//	pattern N SUBJECT CASING like|glob|regexp SHORTEST "source"
//	opaque N "description"
//	branch N atom|pattern|true|false|call OPERAND TARGET TARGET
//	subprogram N TARGET
//	rule N COND...
//	always RULE TARGET
package index
