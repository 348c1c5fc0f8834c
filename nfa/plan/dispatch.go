package plan

const fewestLabels = 3 // with fewer, a chain of tests is as fast as a switch

// Branch is something to do for the events that pass a guard.
type Branch[T any] struct {
	When Guard
	Do   T
}

func when[T any](tests Tests, do T) Branch[T] {
	return Branch[T]{Guard{Any: []Tests{tests}}, do}
}

// Dispatch takes every branch that applies, in no set order.
type Dispatch[T any] []Choice[T]

// Choice is one branch, or a switch with branches under its cases.
type Choice[T any] struct {
	Branch[T]
	Cases []Clause[T]
}

// Clause is one case of a switch. The guards of its branches leave that case out.
type Clause[T any] struct {
	Case     *Test
	Branches []Branch[T]
}

// dispatch gathers the branches that compare one expression with constants into a switch.
func dispatch[T any](branches []Branch[T]) (d Dispatch[T]) {
	clauses, position := map[*Switch][]Clause[T]{}, map[*Test]int{}
	for _, b := range branches {
		c := b.When.leadingCase()
		if c == nil {
			continue
		}
		if _, known := position[c]; !known {
			position[c] = len(clauses[c.Switch])
			clauses[c.Switch] = append(clauses[c.Switch], Clause[T]{Case: c})
		}
		clause := &clauses[c.Switch][position[c]]
		clause.Branches = append(clause.Branches, when(b.When.Any[0][1:], b.Do))
	}
	done := map[*Switch]bool{}
	for _, b := range branches {
		switch c := b.When.leadingCase(); {
		case c == nil || len(clauses[c.Switch]) < fewestLabels:
			d = append(d, Choice[T]{Branch: b})
		case !done[c.Switch]:
			d, done[c.Switch] = append(d, Choice[T]{Cases: clauses[c.Switch]}), true
		}
	}
	return d
}

// All yields what each branch does.
func (d Dispatch[T]) All(yield func(T) bool) {
	for _, choice := range d {
		if choice.Cases == nil && !yield(choice.Do) {
			return
		}
		for _, clause := range choice.Cases {
			for _, b := range clause.Branches {
				if !yield(b.Do) {
					return
				}
			}
		}
	}
}

// Len returns the number of branches.
func (d Dispatch[T]) Len() (n int) {
	for range d.All {
		n++
	}
	return n
}
