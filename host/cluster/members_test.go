package cluster

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAssignIsEvenAndMovesLittle(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 1))
	for partitions := 1; partitions <= 20; partitions++ {
		workers, owners := []heartbeat{{Worker: "first"}}, make([]string, partitions)
		for step := range 30 {
			joins, left := len(workers) == 1 || dice.IntN(2) == 0, ""
			if at := dice.IntN(len(workers)); joins {
				workers = slices.Insert(workers, at, heartbeat{Worker: fmt.Sprint(step)})
			} else {
				left = workers[at].Worker
				workers = slices.Delete(workers, at, at+1)
			}
			next := assign(partitions, workers)
			for p, owner := range next {
				if was := owners[p]; was != owner && was != "" && was != left && owner != fmt.Sprint(step) {
					t.Fatalf("partition %d moves between workers that stay: %q, then %q", p, owners, next)
				}
			}
			for i := range workers {
				w := &workers[i]
				w.Holds = nil
				for p, owner := range next {
					if owner == w.Worker {
						w.Holds = append(w.Holds, p)
					}
				}
				if share := partitions / len(workers); len(w.Holds) < share || len(w.Holds) > share+1 {
					t.Fatalf("uneven among %d workers: %q", len(workers), next)
				}
			}
			if owners = next; !slices.Equal(assign(partitions, workers), owners) {
				t.Fatalf("%q is not stable", owners)
			}
		}
	}
}

func TestAWorkerIsDeadOnlyByTheListenersOwnHeartbeats(t *testing.T) {
	m := &members{self: "a", workers: map[string]member{}}
	m.hear(heartbeat{Worker: "b"})
	m.hear(heartbeat{Worker: "c"})
	for beat := 1; beat <= beatsToDie+1; beat++ {
		m.hear(heartbeat{Worker: "a"})
		m.hear(heartbeat{Worker: "c"})
		want := 3
		if beat > beatsToDie {
			want = 2
		}
		if workers, settled := m.liveWorkers(); len(workers) != want || settled != (beat >= beatsToSettle) {
			t.Fatalf("after %d beats: %v, settled %t", beat, workers, settled)
		}
	}
	m.hear(heartbeat{Worker: "c", Leaving: true})
	if workers, _ := m.liveWorkers(); len(workers) != 1 {
		t.Errorf("one that has left still counts: %v", workers)
	}
}
