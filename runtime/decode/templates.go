package decode

import "github.com/cepgen/cepgen/runtime/scan"

// If a document is the only candidate in it, nothing is decided until it ends, and the nodes that
// are then held depend only on its skeleton. A template keeps those nodes. A document that fits the
// skeleton gets a copy of them, with their values pointed at its holes, and is never tokenized.
// Templates that seldom fit are dropped, and learning grows rarer each time, so an input whose
// documents all differ pays little.

const (
	mostTemplates    = 4
	longestTemplated = 8 << 10 // bytes of a document

	// A template gains hitCredit when it fits, loses one when it does not, and is dropped at 0.
	firstCredit, hitCredit, mostCredit = 32, 8, 256
	// mostPatience is the most documents that are read in the ordinary way between tries to learn.
	mostPatience = 1024
)

// templateDocument is where a template has its document's node: right after the root.
const templateDocument = root + 1

type template struct {
	skeleton scan.Skeleton
	reading
	values []valueHole
	credit int
	// isDocument says that it is known to be no wrapper when it stands at the top.
	isDocument bool
	distinct   bool // as for a census
}

// reading is what a Tree holds when a document ends.
type reading struct {
	nodes []node // from the document's on
	text  []byte
	tag   []byte // the record's type, or the element's name
}

// valueHole says which hole has the value of a node, by its place in the template.
type valueHole struct{ node, hole int }

// templates reads the documents of one format that are like earlier ones.
type templates struct {
	all              [mostTemplates]template
	misses, patience int
	learner          *learner
}

// longestTemplate is a size up to which a document cannot come near the limit on a record, whichever
// way it is read.
func (t *Tree) longestTemplate() int { return min(longestTemplated, t.maxRecord/(4*nodeCost)) }

// score notes whether a template fitted, which it did if there is a document.
func (p *template) score(document []byte) bool {
	if document == nil {
		p.credit--
		return false
	}
	p.credit = min(p.credit+hitCredit, mostCredit)
	return true
}

// readJSON reads the next record, by a template if it fits one.
func (ts *templates) readJSON(t *Tree, s *scan.JSON) {
	for i := range ts.all {
		p := &ts.all[i]
		if p.credit == 0 || len(p.text) > t.maxRecord/4 {
			continue
		}
		if document := s.Fitted(&p.skeleton, t.longestTemplate()); p.score(document) {
			t.wrapped = false
			t.restart(t.automaton.RecordStart, false)
			t.beginDocument()
			t.recordTag = append(t.recordTag, p.tag...)
			t.stamp(p, document, s.Offset())
			return
		}
	}
	start := s.Offset()
	if t.readJSON(s); s.Err() != nil {
		return
	}
	if p := ts.vacancy(t, s.Since(start)); p != nil && p.skeleton.CutJSON(s.Since(start), `"type":`) {
		ts.learner.learn(p, (*learner).readJSON)
	}
}

// readXML reads the next document if it fits a template, and returns its name. Otherwise that is nil.
func (ts *templates) readXML(t *Tree, s *scan.XML) []byte {
	if t.wrapped && t.size() > t.maxRecord/4 {
		return nil
	}
	for i := range ts.all {
		p := &ts.all[i]
		if p.credit == 0 || !t.wrapped && !p.isDocument {
			p.credit = 0
			continue
		}
		if document := s.Fitted(&p.skeleton, t.longestTemplate()); p.score(document) {
			if !t.wrapped {
				t.restart(t.automaton.XMLStart, true)
			}
			t.output.beginRecord(s.Line())
			t.beginDocument()
			t.stamp(p, document, s.Offset())
			return p.tag
		}
	}
	return nil
}

// stamp adds the nodes of a document that fits a template, and closes it.
func (t *Tree) stamp(p *template, document []byte, end int64) {
	shift, textShift := t.document-templateDocument, len(t.text)
	t.nodes = append(t.nodes, p.nodes...)
	nodes := t.nodes[t.document:]
	if shift != 0 || textShift != 0 {
		for i := range nodes {
			nodes[i].shift(shift, textShift)
		}
		nodes[0].parent = root
	}
	t.text = append(t.text, p.text...)
	start := t.store(document).start
	for _, v := range p.values {
		hole := &p.skeleton.Holes[v.hole]
		nodes[v.node].value = span{start + hole.Start, start + hole.End}
	}
	nodes[0].line, t.offset = t.line, end
	if t.place = end - int64(len(document)); t.quotes {
		t.noteExtent(t.document, extent{t.place, end})
	}
	t.waiting, t.oldest = t.document, t.document
	t.distinct = p.distinct
	t.closeDocument()
	t.distinct = false
}

// vacancy counts a document that fitted no template, and returns one to learn from it if that is due.
func (ts *templates) vacancy(t *Tree, document []byte) *template {
	if ts.misses++; ts.misses <= ts.patience || len(document) == 0 || len(document) > t.longestTemplate() {
		return nil
	}
	ts.misses = 0
	for i := range ts.all {
		// One that starts an input, or lies across two reads, misses even its own template.
		if p := &ts.all[i]; p.credit > 0 && p.skeleton.Fits(document) {
			return nil
		}
	}
	for i := range ts.all {
		if p := &ts.all[i]; p.credit == 0 {
			ts.patience = min(2*ts.patience+1, mostPatience)
			if ts.learner == nil {
				ts.learner = newLearner(t)
			}
			return p
		}
	}
	return nil
}

// learnXML takes a document that has been read in the ordinary way.
func (ts *templates) learnXML(t *Tree, document, name []byte) {
	if p := ts.vacancy(t, document); p != nil && p.skeleton.CutXML(document) {
		ts.learner.learn(p, (*learner).readXML)
		p.tag, p.isDocument = append(p.tag[:0], name...), !t.wrapped
	}
}
