package plan

// The instant strategy serves queries for which one event is a whole match. Nothing is stored, and no
// key is looked up: each match is a branch of the route.

// InstantMatch is the queries that an event completes by one step.
type InstantMatch struct{ *Try }

type instant struct{}

func (instant) advance(*Event) Advance { return nil }
func (instant) outline(*Event) outline { return general }

func (f *Family) instantMatches(e *Event) (branches []Branch[*InstantMatch]) {
	for _, edge := range edgesOn(f.Start(), e) {
		branches = append(branches, when(e.TestsOf(edge.To.Filter), &InstantMatch{f.try(e, edge)}))
	}
	return branches
}
