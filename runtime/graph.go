package runtime

// Under MATCH ANY a thread stays behind each of its forks, so n events stand for up to 2^n threads. Where
// no condition reads a thread, they need not be made until an event completes them. A key then stores one
// node for each step that an event fits, with a link to the next node of every other step: the threads are
// the paths of that graph. This follows CORE (Bucchi et al. 2022, arXiv 2111.04635).
//
// A completing event walks the paths depth first, which is their order of preference. It enters a node
// only if some path from there reaches the end, and if none does, none does from a later node of the same
// step either. So each node that is entered gives a match.

// The roles of nodes. They are stored in snapshots.
const (
	// NodeRestored is a thread from a snapshot of the threads strategy.
	NodeRestored = iota
	// NodeStarts is the first thread of a run.
	NodeStarts
	// NodeFollows is an event that the threads before it may take.
	NodeFollows
	// NodeAccompanies is the same event as the node before it, for another step.
	NodeAccompanies
)

// Paths tells a Graph how threads move. S is a thread's state. A node holds what its event alone adds to one.
type Paths[S any] struct {
	Places int
	Node   func(*S) (role int8, place int)
	// Steer takes t to a place, if it may go there. Again says that this begins a round which the
	// pattern does not demand.
	Steer func(t *S, place int) (moved, again bool)
	// Merge adds a node's event to a copy of a thread, and Release, if set, lets go of that copy.
	Merge   func(t, node *S)
	Release func(t *S)
}

// Graph links the nodes of one automaton, which are the runs of a RunSet. Only the oldest of a key may end.
type Graph[S any] struct {
	runs  *RunSet[S]
	paths Paths[S]
	// The nodes of one role and place form a list. Each node has a link to the next in every list.
	lists   int
	links   []uint32
	order   []uint64 // by id; 0 until the node is linked
	starts  []uint32 // by id: how many runs its key had started, up to and with this node
	linked  uint64
	threads []S      // along the path that is being walked
	cursors []uint32 // for each of them, the next node to try in every list
	found   int
}

// Start makes the graph empty.
func (g *Graph[S]) Start(c *Core, runs *RunSet[S], paths Paths[S]) {
	*g = Graph[S]{runs: runs, paths: paths, lists: 2 * paths.Places}
	runs.count = g.countRuns
	if reserve := c.Reserve; reserve > 0 {
		g.makeRoom(uint32(reserve + pageSize))
		g.reach(min(reserve, mostReserved))
	}
}

func (g *Graph[S]) makeRoom(id uint32) {
	if more := int(id) + 1 - len(g.order); more > 0 {
		g.order, g.starts = append(g.order, make([]uint64, more)...), append(g.starts, make([]uint32, more)...)
		g.links = append(g.links, make([]uint32, more*g.lists)...)
	}
}

// reach makes room for a path of some length.
func (g *Graph[S]) reach(depth int) {
	if more := depth + 1 - len(g.threads); more > 0 {
		g.threads, g.cursors = append(g.threads, make([]S, more)...), append(g.cursors, make([]uint32, more*g.lists)...)
	}
}

func (g *Graph[S]) linksOf(id uint32) []uint32 { return g.links[int(id)*g.lists:][:g.lists] }

// listOf numbers the lists: restored threads, then events by place, then first threads by place.
func (g *Graph[S]) listOf(r *Run[S]) int {
	switch role, place := g.paths.Node(&r.State); role {
	case NodeRestored:
		return 0
	case NodeStarts:
		return g.paths.Places + place
	default:
		return place
	}
}

func (g *Graph[S]) isEvent(list int) bool { return 0 < list && list < g.paths.Places }

// Forget is told of each node that ends.
func (g *Graph[S]) Forget(id uint32) {
	if int(id) < len(g.order) {
		g.order[id] = 0
	}
}

// Useless returns the oldest node of a chain if it is an event that no thread comes before, or if its
// window has closed. It must end before the graph is asked anything else.
func (g *Graph[S]) Useless(chain *Chain, now int64) (uint32, *Run[S]) {
	if chain.Len == 0 {
		return 0, nil
	}
	r, w := g.runs.At(chain.Oldest), &g.runs.first
	if g.isEvent(g.listOf(r)) || !w.exact && w.length != int64(Forever) && Expired(r.Start, now, w.length) {
		return chain.Oldest, r
	}
	return 0, nil
}

func (g *Graph[S]) before(chain *Chain, id uint32) uint32 {
	return Only(id != chain.Oldest, g.runs.At(id).Prev)
}

// link links the nodes that a chain has gained. Each link is set once.
func (g *Graph[S]) link(chain *Chain) {
	first := uint32(0)
	for id := chain.Newest; id != 0 && (int(id) >= len(g.order) || g.order[id] == 0); id = g.before(chain, id) {
		first = id
	}
	for id := first; id != 0; id = g.runs.At(id).Next {
		g.makeRoom(id)
		g.linked++
		g.order[id] = g.linked
		clear(g.linksOf(id))
		list, earlier := g.listOf(g.runs.At(id)), id
		g.starts[id] = g.starts[g.before(chain, id)] + Only(list > g.paths.Places, 1)
		for role := int8(NodeAccompanies); role == NodeAccompanies && earlier != 0; earlier = g.before(chain, earlier) {
			role, _ = g.paths.Node(&g.runs.At(earlier).State)
		}
		for ; earlier != 0 && g.linksOf(earlier)[list] == 0; earlier = g.before(chain, earlier) {
			g.linksOf(earlier)[list] = id
		}
	}
}

// countRuns counts the first threads of a chain. Only they fall under the limit on the runs of one key.
func (g *Graph[S]) countRuns(chain *Chain) int {
	g.link(chain)
	return int(g.starts[chain.Newest] - g.starts[chain.Oldest] + Only(g.listOf(g.runs.At(chain.Oldest)) > g.paths.Places, 1))
}

// Awaits reports whether a thread may be at one of some places, which are the bits of a set.
func (g *Graph[S]) Awaits(chain *Chain, places uint32) bool {
	if chain.Len == 0 {
		return false
	}
	g.link(chain)
	own, links := g.listOf(g.runs.At(chain.Oldest)), g.linksOf(chain.Oldest)
	for place := 1; place < g.paths.Places; place++ {
		if starts := g.paths.Places + place; places>>place&1 != 0 && (own == starts || links[place]|links[starts] != 0) {
			return true
		}
	}
	return own == 0
}

// Complete calls finish for each thread that the event on offer completes, which is each for which ends
// holds. It reports false if they are too many, and the key's runs must end.
func (g *Graph[S]) Complete(chain *Chain, ends func(t S) bool, finish func(t S, start int64)) bool {
	if chain.Len == 0 {
		return true
	}
	g.link(chain)
	g.reach(1)
	g.found = 0
	for list, id := range g.linksOf(chain.Oldest) {
		g.cursors[list] = Only(!g.isEvent(list), id)
	}
	g.cursors[g.listOf(g.runs.At(chain.Oldest))] = chain.Oldest
	for list, id := g.next(0); id != 0; list, id = g.next(0) {
		r := g.runs.At(id)
		switch g.threads[1] = r.State; {
		case !g.reachesEnd(1, id, true, ends):
			if list != 0 { // restored threads are at any place
				g.cursors[list] = 0
			}
		case !g.walk(1, id, r.Start, ends, finish):
			core := g.runs.core
			core.report(LimitError{g.runs.Automaton.Queries, "matches of one event", core.MaxRuns, "MaxRuns"})
			return false
		}
	}
	return true
}

// next takes the earliest node under the cursors at some depth.
func (g *Graph[S]) next(depth int) (list int, id uint32) {
	cursors := g.cursors[depth*g.lists:][:g.lists]
	for i, candidate := range cursors {
		if candidate != 0 && (id == 0 || g.order[candidate] < g.order[id]) {
			list, id = i, candidate
		}
	}
	if id != 0 {
		cursors[list] = g.linksOf(id)[list]
	}
	return list, id
}

// reachesEnd reports whether the thread at some depth can be completed by way of the nodes after one. It
// need try only the earliest of each step. One spare round is enough to get back before the last step.
func (g *Graph[S]) reachesEnd(depth int, after uint32, spare bool, ends func(S) bool) bool {
	if ends(g.threads[depth]) {
		return true
	}
	g.reach(depth + 1)
	for place, id := range g.linksOf(after)[:g.paths.Places] {
		if place == 0 || id == 0 {
			continue
		}
		g.threads[depth+1] = g.threads[depth]
		moved, again := g.paths.Steer(&g.threads[depth+1], place)
		if moved && (spare || !again) && g.reachesEnd(depth+1, id, spare && !again, ends) {
			return true
		}
	}
	return false
}

// walk finishes all that the thread at some depth becomes with the nodes after one, and then the thread
// itself. It reports false at the limit on matches.
func (g *Graph[S]) walk(depth int, after uint32, start int64, ends func(S) bool, finish func(S, int64)) bool {
	g.reach(depth + 1)
	copy(g.cursors[depth*g.lists+1:], g.linksOf(after)[1:g.paths.Places])
	for place, id := g.next(depth); id != 0; place, id = g.next(depth) {
		g.threads[depth+1] = g.threads[depth]
		if moved, _ := g.paths.Steer(&g.threads[depth+1], place); !moved || !g.reachesEnd(depth+1, id, true, ends) {
			g.cursors[depth*g.lists+place] = 0
			continue
		}
		g.paths.Merge(&g.threads[depth+1], &g.runs.At(id).State)
		within := g.walk(depth+1, id, start, ends, finish)
		if g.paths.Release != nil {
			g.paths.Release(&g.threads[depth+1])
		}
		if !within {
			return false
		}
	}
	if ends(g.threads[depth]) {
		if g.found++; g.found > g.runs.core.MaxRuns {
			return false
		}
		finish(g.threads[depth], start)
	}
	return true
}
