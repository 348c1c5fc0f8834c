package snapshot

// Under Options.CarryOver, package outline says which parts of an edited query's state can be carried
// over. Whether the others stand in the way depends on the threads, so a trial surveys those first. If it
// refuses only queries that may start empty, it is made again without them.

import (
	"cmp"
	"io"
	"slices"

	"github.com/cepgen/cepgen/runtime"
	"github.com/cepgen/cepgen/runtime/outline"
)

const noOutline = "an earlier cepgen saved its runs, and did not record what they hold: " +
	"restore them under the old rules first, save them again, and then make the edit"

// edit is a query whose text or outline has changed, and what a trial has found of its state.
type edit struct {
	*outline.Edit // nil if the snapshot has no outline
	name          string
	rewritten     bool   // and not only shared or read in another way
	open          bool   // it has open runs
	loss          string // why some of its state cannot be carried over
}

func carryOver(r io.Reader, m *Matcher, renew func() *Matcher) (dropped []string, err error) {
	body, err := Open(r)
	if err != nil {
		return nil, err
	}
	all, emptied := reader{decoder: decoder{data: body}}, map[string]bool{}
	for settled := false; !settled; {
		trial := &loader{reader: all, matcher: m, trial: true, emptied: emptied}
		if dropped, err = trial.load(int64(len(body))); err != nil {
			return nil, err
		}
		refused := ChangedError{Misfits: true}
		settled = true
		for _, e := range trial.edits {
			switch {
			case e == nil || e.loss == "":
			case !e.open:
				dropped = append(dropped, e.name)
			case trial.mayStartEmpty(e.name):
				emptied[e.name], settled = true, false
			default:
				refused.Queries, refused.Reasons = append(refused.Queries, e.name), append(refused.Reasons, e.loss)
				refused.Misfits = refused.Misfits && (e.loss == outline.Forked || e.loss == outline.Overtaken)
			}
		}
		if refused.Queries != nil {
			return nil, &refused
		}
	}
	_, err = (&loader{reader: all, matcher: renew(), emptied: emptied}).load(int64(len(body)))
	return dropped, err
}

// compare returns nil for a query whose state can be taken as it is.
func (l *loader) compare(old, now Query) *edit {
	e := &edit{name: now.Name, rewritten: old.Print != now.Print}
	switch {
	case !e.rewritten && (old.Outline == now.Outline || old.Outline == "" || now.Outline == ""):
		return nil
	case old.Outline != "":
		e.Edit = outline.Compare(l.outline(old), l.outline(now))
	}
	return e
}

func (l *loader) outline(q Query) *outline.Outline {
	o, err := outline.Parse(q.Outline)
	if err != nil {
		l.fail(err.Error())
		return new(outline.Outline)
	}
	return o
}

// move returns nil for a part that is no longer of use.
func (e *edit) move(part string) *outline.Move {
	if e.Edit == nil {
		return &outline.Move{From: &outline.Part{Name: part, Window: int64(runtime.Forever)}, Obstacle: noOutline}
	}
	return e.Move(part)
}

// fills reports whether any of the old state goes to a part of the new.
func (e *edit) fills(part string) bool {
	return e.Edit != nil && slices.ContainsFunc(e.Moves, func(m *outline.Move) bool { return m.Obstacle == "" && m.To.Name == part })
}

// editedUser is a user of a saved table whose query has an edit.
type editedUser struct {
	*edit
	move *outline.Move
	bit  int
	age  *Fact         // under a count window
	role *Fact         // in a graph
	key  []*derivation // of the parts that equalities imply
}

// editedUsers has one for each user of a table, or nil where there is no edit. It is empty if there is none at all.
func (l *loader) editedUsers(t *savedTable) (users []*editedUser) {
	for i := range t.users {
		u := &t.users[i]
		if l.edits == nil || l.edits[u.Query] == nil {
			continue
		}
		if users == nil {
			users = make([]*editedUser, len(t.users))
		}
		edited := &editedUser{edit: l.edits[u.Query], move: l.edits[u.Query].move(u.Part), bit: i, age: factNamed(u.Facts, ageFact), role: factNamed(u.Facts, roleFact)}
		if users[i] = edited; edited.carries() {
			for _, fill := range edited.move.Key {
				edited.key = append(edited.key, l.derivation(t, u, fill))
			}
		}
	}
	return users
}

func (u *editedUser) carries() bool { return u.move != nil && u.move.Obstacle == "" }

// sift notes what a thread means to the edited queries, and takes it from those for which it is over. A
// matcher sweeps such threads late, and a longer window must not bring them back.
func (l *loader) sift(t *savedTable, saved *savedThread) {
	for _, u := range t.edited {
		if u == nil || u.move == nil || !has(saved.alive, u.bit) {
			continue
		}
		from := u.move.From
		over := from.Window >= 0 && runtime.Expired(saved.Start, l.saved.clock, from.Window) ||
			from.Events > 0 && u.age != nil && l.at(saved.values[u.age.Slot]).integer() >= from.Events ||
			slices.ContainsFunc(u.key, func(part *derivation) bool { return isNull(l.derive(part, saved)) }) // it can never match
		if over {
			saved.alive[u.bit/8] &^= 1 << (u.bit % 8)
		} else if u.role == nil || l.at(saved.values[u.role.Slot]).integer() < runtime.NodeFollows { // an event alone is no run
			u.open, u.loss = u.open || outline.Opens(from.Name), cmp.Or(u.loss, u.move.Obstacle)
		}
	}
}

func has(set []byte, bit int) bool { return set[bit/8]>>(bit%8)&1 != 0 }
