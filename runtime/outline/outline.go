// Package outline compares what a query's state held before an edit with what it must hold after.
// Restore and cepgen check --against both go by that comparison.
//
// An outline is CSV, which nfa/outline.go writes and snapshots store. Empty columns at the end of a
// record are left out. The first record is the heading, and each part is followed by its values:
//
//	pattern,STEPS,MATCH,STRATEGY,VARIABLE...
//	part,NAME,BY,KINDS,WINDOW,EVENTS,DEFINITION,SUBJECT
//	KIND,VARIABLE,FIELD,TYPE,FACT,DEFINITION,LOOP,AT,OF,OPTIONAL
package outline

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Outline describes the state of one query.
type Outline struct {
	Steps     string // the pattern without its conditions, and with #1, #2 and so on for its variables
	Match     string
	Strategy  string
	Variables []string
	Parts     []*Part
}

// Part is one table of a query's state.
type Part struct {
	Name       string // as in a snapshot: runs, quiet, before N or history N
	By         string
	Kinds      []string // of the parts of By
	Definition string   // a digest of the computed fields in By
	Subject    string   // of a history: its type and variable
	// What is older than Window, or has seen Events more of its key, is over, though it may still be stored.
	Window, Events int64 // negative and 0 for none
	Values         []*Value
}

// Value is something that each thread of a part holds.
type Value struct {
	Kind     Kind
	Variable int // from 1, or 0
	// Field is empty in a value of whole events. Definition is a digest of how it is computed, if it is.
	Field, Type, Definition string
	// Fact is the slot that has it, or that has the event which does. Of a Key or a Tie, it is the part's index.
	Fact string
	// Loop is the node at which a queue keeps it once for all the runs of a key, or 0.
	Loop int
	// If At is not nil, the value is true just where the fact Of, or else the thread, is at one of those nodes.
	At []int
	Of string
	// Optional says that it only tells an output the match's key. Rather than lose a run that lacks it, that key is left empty.
	Optional bool
}

// Kind is what a value says of its variable's events.
type Kind string

// These are the kinds that can stand for others. The rest are carried over only as they are.
const (
	Key       Kind = "key"   // a part of the key is the field of each event
	Tie       Kind = "tie"   // the same, but in a form that no slot has
	Start     Kind = "start" // the run's start is the field of the first event
	Time      Kind = "time"  // and that is the variable's only one
	Latest    Kind = "latest"
	First     Kind = "first"
	Has       Kind = "has"
	Event     Kind = "event" // the latest one is stored
	Whole     Kind = "whole" // and is a column
	List      Kind = "list"
	Distinct  Kind = "distinct"
	Count     Kind = "count"
	Sum       Kind = "sum"
	FloatSum  Kind = "floatsum"
	Min       Kind = "min"
	Max       Kind = "max"
	Deviation Kind = "deviation"
	Screen    Kind = "screen" // a sum that only spares runs from being judged: see nfa/screen.go
	Came      Kind = "came"
	Blocked   Kind = "blocked"
	Blockers  Kind = "blockers"
	Age       Kind = "age"
	History   Kind = "history"
)

// The strategies that a comparison tells apart.
const (
	Queue   = "queue"
	Graph   = "graph"
	General = "general" // threads, though the query allows a faster one
)

var errMalformed = errors.New("an outline is malformed")

// Parse reads an outline. That of a query with no state may be empty.
func Parse(text string) (*Outline, error) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.FieldsPerRecord = -1
	records, err := reader.ReadAll()
	number := func(column string) int {
		n, bad := strconv.Atoi(cmp.Or(column, "0"))
		err = cmp.Or(err, bad)
		return n
	}
	o := new(Outline)
	for i, record := range records {
		const mostColumns = 10
		switch r := slices.Concat(record, make([]string, mostColumns)); {
		case i == 0 && r[0] == "pattern" && len(record) > 4:
			o.Steps, o.Match, o.Strategy, o.Variables = r[1], r[2], r[3], record[4:]
		case i > 0 && r[0] == "part":
			window, bad := strconv.ParseInt(r[4], 10, 64)
			err = cmp.Or(err, bad)
			o.Parts = append(o.Parts, &Part{Name: r[1], By: r[2], Kinds: strings.Fields(r[3]), Window: window, Events: int64(number(r[5])), Definition: r[6], Subject: r[7]})
		case len(o.Parts) == 0 || number(r[1]) < 0 || number(r[1]) > len(o.Variables):
			return nil, errMalformed
		default:
			v := &Value{Kind: Kind(r[0]), Variable: number(r[1]), Field: r[2], Type: r[3], Fact: r[4], Definition: r[5], Loop: number(r[6]), Of: r[8], Optional: r[9] != ""}
			if r[7] != "" {
				v.At = []int{}
			}
			for node := range strings.FieldsSeq(strings.Trim(r[7], "[]")) {
				v.At = append(v.At, number(node))
			}
			if v.isKey() && number(v.Fact) < 0 {
				return nil, errMalformed
			}
			part := o.Parts[len(o.Parts)-1]
			part.Values = append(part.Values, v)
		}
	}
	if err != nil {
		return nil, errMalformed
	}
	return o, nil
}

func (v *Value) isKey() bool { return v.Kind == Key || v.Kind == Tie }

// KeyPart returns the index of the part that a Key or a Tie is.
func (v *Value) KeyPart() int {
	i, _ := strconv.Atoi(v.Fact) // Parse has checked it
	return i
}

// Opens reports whether a part is one that counts as open runs. A history does: it may take weeks to fill again.
func Opens(part string) bool { return part == "runs" || strings.HasPrefix(part, "history ") }

// pattern spells the steps with their variables.
func (o *Outline) pattern() string {
	var names []string
	for i, name := range slices.Backward(o.Variables) { // so that #10 comes before #1
		names = append(names, fmt.Sprintf("%s #%d", name, i+1), name, fmt.Sprint("#", i+1), name)
	}
	return strings.NewReplacer(names...).Replace(o.Steps)
}

// spell names a value of one of the outline's parts as a query would.
func (o *Outline) spell(part *Part, v *Value) string {
	_, subject, _ := strings.Cut(part.Subject, " ")
	if v.Variable > 0 {
		subject = o.Variables[v.Variable-1]
	}
	if strings.HasPrefix(v.Field, "(") {
		subject = v.Field + " of " + subject
	} else if v.Field != "" {
		subject += "." + v.Field
	}
	switch v.Kind {
	case Latest, Key, Tie, History, Blockers:
		return subject
	case Has, Came:
		return "whether " + subject + " has come"
	case Whole:
		return "the whole of " + subject
	case Age:
		return "how many events they have seen"
	case FloatSum:
		return "sum(" + subject + ")"
	case Deviation:
		return "stddev(" + subject + ")"
	case Distinct:
		return "DISTINCT " + subject
	case List, First, Count, Sum, Min, Max:
		return string(v.Kind) + "(" + subject + ")"
	}
	return "the earlier event that prev reads"
}
