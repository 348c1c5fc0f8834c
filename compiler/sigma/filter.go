package sigma

import "slices"

// attachFilters gives each detection the filters that name it. A faulty filter is refused, and its
// rules run without it.
func (t *translator) attachFilters() {
	for _, f := range t.rules {
		if f.kind != filterKind || f.started {
			continue
		}
		if f.err == nil {
			_, f.err = t.condition(f, t.newSource(f.logSource, "")) // only to check it
		}
		if f.err == nil {
			f.err = t.attach(f)
		}
		if f.err != nil {
			t.refuse(f, f.err)
		}
	}
}

// attach passes over names that are not among the rules, since one filter may serve many rule sets.
func (t *translator) attach(f *rule) error {
	references := f.body.get("rules")
	if references.isNull() {
		return f.body.errorf("the filter names no rules")
	}
	targets := t.rules
	if text := references.string(); text != "any" && text != "all" && len(references.list()) > 0 {
		targets = nil
		for _, name := range references.strings() {
			targets = append(targets, t.byName[name]...)
		}
	}
	applies := false
	for _, r := range targets {
		if r.kind == detectionKind && f.logSource.covers(r.logSource) && !slices.Contains(r.filters, f) {
			r.filters, applies = append(r.filters, f), true
		}
	}
	if !applies {
		return references.errorf("the filter names no detection rule of its log source")
	}
	return nil
}

// kept is the condition under which a filter lets a match stand. The specification writes the
// condition as what to drop (selection), and pySigma as what to keep (not selection). Either way a
// filter is about exceptions, so a record that passes none of its tests is kept.
func (t *translator) kept(filter *rule, s *source) *expr {
	e, _ := t.condition(filter, s) // attachFilters has checked it
	if holdsByDefault(e) {
		return e
	}
	return not(e)
}

func holdsByDefault(e *expr) bool {
	switch e.op {
	case negation:
		return !holdsByDefault(e.parts[0])
	case "OR":
		return slices.ContainsFunc(e.parts, holdsByDefault)
	case "AND":
		return !slices.ContainsFunc(e.parts, func(part *expr) bool { return !holdsByDefault(part) })
	}
	return false
}
