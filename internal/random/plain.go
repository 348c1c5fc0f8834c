package random

import (
	"fmt"
	"slices"

	"github.com/cepgen/cepgen/compiler/ir"
)

// This file writes the plain forms of query for which the engine has strategies of their own.

// chain adds steps whose conditions are on the event alone.
func (d *draft) chain(steps int) {
	step := func() Pattern { return d.declare(pick(d.dice, d.types), false, 30) }
	for range steps {
		if len(d.parts) > 0 && d.chance(15) {
			d.parts = append(d.parts, node(opNot, d.declare(pick(d.dice, d.types), true, 50)))
		}
		if d.chance(45) {
			repeat := d.repeated(step)
			if d.chance(25) {
				repeat.Op = d.oneOf("{5}", "{3,}", "{4,7}", "{20}", "{12,}")
			}
			d.parts = append(d.parts, repeat)
		} else {
			d.parts = append(d.parts, step())
		}
	}
	d.settled = len(d.vars)
}

// totalled are fields that every input type has.
var totalled = slices.DeleteFunc(slices.Clone(inputTypes[0].fields), func(f field) bool {
	return !slices.Contains([]ir.Kind{ir.Int, ir.Float, ir.String}, f.kind)
})

// totals are columns that need no list of events.
func (d *draft) totals() []string {
	var values []string
	for range d.between(1, 4) {
		v := pick(d.dice, positive(d.vars)).name
		form := d.oneOf("count(%s)", "count(%s)", "%s.id", "%s.s")
		if d.chance(70) {
			f := pick(d.dice, totalled)
			picks := d.chance(40) // or else it adds up, which a cheaper strategy can do
			funcs := ir.AggregateNames(func(a *ir.AggregateInfo) bool {
				return a.Accepts(f.kind) && a.Picks == picks && a.Empty != ir.EmptyList
			})
			a, _ := ir.AggregateNamed(pick(d.dice, funcs))
			value := "%[1]s." + f.name
			if d.chance(25) {
				value = map[bool]string{true: "upper(" + value + ")", false: value + " * %[1]s.v - 1"}[f.kind == ir.String]
			}
			form = a.String() + "(" + value + d.rank(a.Info()) + ")"
		}
		values = append(values, fmt.Sprintf(form, v))
	}
	return named(values)
}

func (w *writer) linear() Query {
	d := w.draft()
	d.chain(w.between(1, 4))
	c := clauses{key: w.oneOf("BY k", "BY k", "BY k", "BY s", ""), window: w.oneOf(d.window(), "WITHIN 1m")}
	having := ""
	if w.chance(25) {
		d.close()
		c, having = d.vary(c), d.having()
	}
	return d.query(c, having, d.totals())
}

func (w *writer) linked() Query {
	d := w.draft()
	switch roll := w.IntN(100); {
	case roll < 55:
		d.chain(w.between(2, 4))
	case roll < 70:
		d.parts = []Pattern{node(opAnd, d.step(), d.step())}
		d.chain(w.between(0, 2))
	case roll < 85:
		d.parts = []Pattern{d.step()}
		d.extend(w.between(1, 3))
	default:
		d.open(w.between(2, 4))
	}
	c := clauses{window: d.window()}
	if w.chance(35) {
		d.close()
		c = d.clauses()
		c.key = w.oneOf("", "", "", "BY ok")
	}
	name := w.oneOf("k", "k", "k", "s", "n", "g")
	for i, v := range d.vars {
		earlier := positive(d.vars[:i])
		if len(earlier) == 0 || w.chance(7) {
			continue
		}
		other, own := pick(w.dice, []variable{earlier[0], earlier[len(earlier)-1]}), name
		if name == "k" && w.chance(10) {
			own = "v"
		}
		sides := shuffled(w.dice, []string{v.name + "." + own, other.name + "." + name})
		d.where = append(d.where, sides[0]+" = "+sides[1])
	}
	return d.query(c, "", pick(w.dice, [][]string{d.totals(), d.columns()}))
}

func (w *writer) crowd() {
	stem := w.draft()
	stem.chain(w.between(1, 2))
	common := clauses{key: w.oneOf("BY k", "BY s", ""), window: "WITHIN 20s"}
	last, columns, odd := pick(w.dice, stem.types), stem.totals(), pick(w.dice, []int{0, 5, 15})
	inFront := w.chance(20)
	w.fill(w.between(66, 90), func() Query {
		d, c, returned := stem.fork(), common, columns
		step := d.declare(last, false, 0)
		value := len(w.Source.Queries) % wideValues
		step.Filter = fmt.Sprintf("w = %d", value)
		if w.chance(odd) {
			step.Filter = w.oneOf(fmt.Sprintf("w IN (%d, 90, 91)", value), fmt.Sprintf("w > %d", value), step.Filter+" AND v > 1", "s = '"+pick(w.dice, words)+"'")
		}
		if d.parts = append(d.parts, step); inFront {
			d.parts = slices.Concat([]Pattern{step}, stem.parts)
		}
		if w.chance(odd) {
			c.window, c.context = d.window(), d.context()
		}
		if w.chance(odd) {
			returned = d.totals()
		}
		return d.query(c, "", returned)
	})
}
