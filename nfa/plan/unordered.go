package plan

// planArrivals finds the event types that UNORDERED queries take as they arrive, and those that a query needs in order.
func (p *Plan) planArrivals() {
	for _, q := range p.Queries {
		onArrival := q.Query.OnArrival()
		p.Unordered = p.Unordered || onArrival
		for _, e := range q.Query.Inputs() {
			p.Event(e).Arrives, p.Event(e).Ordered = p.Event(e).Arrives || onArrival, p.Event(e).Ordered || !onArrival
		}
	}
}

// MayArrive reports whether an event of the type can be offered out of its turn.
func (e *Event) MayArrive() bool {
	return e.Arrives || e.Event.Query != nil && e.Event.Query.OnArrival()
}
