package decode

import (
	"bytes"
	"math"
	"slices"

	"github.com/cepgen/cepgen/runtime/scan"
)

// A template is learnt by having the ordinary reader read its skeleton twice, with other numbers in
// the holes. A node's value is then a hole's number both times, or the same text both times. If it
// is neither, as with mixed content, there is no template.

// firstNumbers fill the first hole in the two readings. All that follow have numberDigits too.
var firstNumbers = [2]int{100_000, 200_000}

const numberDigits = 6

// learner has a Tree with the same automaton, which notes what it holds in place of building events.
type learner struct {
	tree     *Tree
	json     scan.JSON
	xml      scan.XML
	document []byte
	latest   reading // has no nodes unless the document was a candidate
}

func newLearner(t *Tree) *learner {
	l, a := new(learner), t.automaton
	l.tree = &Tree{Builder: Builder{output: &output{batch: new(Batch), maxRecord: math.MaxInt32}}, names: t.names, joints: t.joints, automaton: &Automaton{
		XMLStart: a.XMLStart, RecordStart: a.RecordStart, AnyRecord: a.AnyRecord, Tag: a.Tag, Child: a.Child, Prefixed: a.Prefixed, States: a.States,
		Select: func(t *Tree, n Node) {
			if n == t.document {
				l.latest.set(reading{t.nodes[n:], t.text, t.recordTag})
			}
		},
	}}
	return l
}

func (r *reading) set(from reading) {
	*r = reading{append(r.nodes[:0], from.nodes...), append(r.text[:0], from.text...), append(r.tag[:0], from.tag...)}
}

func (r *reading) value(i int) []byte { return r.text[r.nodes[i].value.start:r.nodes[i].value.end] }

func (l *learner) readJSON() {
	if l.json.Reset(l.document, scan.Position{}); l.json.Record() {
		l.tree.readJSON(&l.json)
	}
}

func (l *learner) readXML() {
	if l.xml.Reset(l.document, scan.Position{}); l.xml.Child() {
		l.tree.readXML(&l.xml)
	}
}

// learn completes a template that has its skeleton, and gives it credit if it can serve.
func (l *learner) learn(p *template, read func(*learner)) {
	for _, first := range firstNumbers {
		p.reading.set(l.latest)
		l.document, l.latest.nodes = p.skeleton.Fill(l.document[:0], first), l.latest.nodes[:0]
		read(l)
	}
	// A document that stays as context must count towards the limit as any other does.
	if len(p.nodes) == 0 || p.nodes[0].state&Context != 0 || !slices.Equal(p.nodes, l.latest.nodes) || !bytes.Equal(p.tag, l.latest.tag) {
		return
	}
	holes := p.skeleton.Holes
	for i := range holes {
		holes[i].Unread = true
	}
	p.values = p.values[:0]
	for i := range p.nodes {
		if i > 0 && p.nodes[i].state&Candidate != 0 {
			return
		}
		if bytes.Equal(p.value(i), l.latest.value(i)) {
			continue
		}
		number, _ := scan.PlainInt(p.value(i))
		hole := int(number) - firstNumbers[0]
		if len(p.value(i)) != numberDigits || hole < 0 || hole >= len(holes) || !holes[hole].Unread {
			return
		}
		p.values, holes[hole].Unread = append(p.values, valueHole{i, hole}), false
	}
	p.credit, p.distinct = firstCredit, areDistinct(p.nodes[1:])
}
