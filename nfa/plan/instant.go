package plan

// The instant strategy serves queries for which one event is a whole match. Nothing is stored, and no
// key is looked up: each match is a branch of the route.

// InstantMatch is the queries that an event completes by one step.
type InstantMatch struct{ *Try }

type instant struct{}

func (instant) advance(scope) Advance  { return nil }
func (instant) outline(*Event) outline { return general }

func (f *Family) instantMatches(s scope) (branches []Branch[*InstantMatch]) {
	for _, edge := range edgesOn(f.Start(), s.Event) {
		branches = append(branches, on(s, edge.To.Filter, &InstantMatch{f.try(s, edge)}))
	}
	return branches
}
