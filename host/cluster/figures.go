package cluster

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cepgen/cepgen/runtime"
)

// figures is what a worker's partitions tell those who watch it. Any goroutine may call its methods.
type figures struct {
	mutex   sync.Mutex
	latest  map[partitionID]commit // of the partitions that it holds
	dues    map[partitionID]int64  // when the next window of each closes, or runtime.Never
	queries []queryFigures         // for each of the program's
	evicted map[string]int64       // runs, by the first of their queries
	limits  []runtime.LimitError   // that have been told of

	commits   int64
	committed time.Time
	took      time.Duration
}

type queryFigures struct {
	matches int64
	last    time.Time
}

func newFigures(queries []string) *figures {
	f := &figures{latest: map[partitionID]commit{}, dues: map[partitionID]int64{}, queries: make([]queryFigures, len(queries)), evicted: map[string]int64{}}
	for _, name := range queries {
		f.evicted[name] = 0
	}
	return f
}

// note takes a commit, which holds so many matches of each query.
func (f *figures) note(id partitionID, c commit, matches []int64, took time.Duration) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.latest[id], f.commits, f.committed, f.took = c, f.commits+1, time.Now(), took
	for i, n := range matches {
		if n > 0 {
			f.queries[i] = queryFigures{f.queries[i].matches + n, f.committed}
		}
	}
}

func (f *figures) forget(id partitionID) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	delete(f.latest, id)
	delete(f.dues, id)
}

func (f *figures) setDue(id partitionID, due int64) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.dues[id] = due
}

// due is the earliest time at which the closing of a window could complete a match, or runtime.Never.
func (f *figures) due() int64 {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	earliest := int64(runtime.Never)
	for _, due := range f.dues {
		earliest = min(earliest, due)
	}
	return earliest
}

// evict counts a run that a limit has ended, and reports whether that is news.
func (f *figures) evict(e *runtime.LimitError) (tell bool) {
	const mostTold = 20
	f.mutex.Lock()
	defer f.mutex.Unlock()
	first, _, _ := strings.Cut(e.Queries, " and the ")
	f.evicted[first]++
	if tell = len(f.limits) < mostTold && !slices.Contains(f.limits, *e); tell {
		f.limits = append(f.limits, *e)
	}
	return tell
}

// addMatches adds the count of each query's matches to a total.
func (f *figures) addMatches(total []int64) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for i, q := range f.queries {
		total[i] += q.matches
	}
}

func (f *figures) latestCommits() map[partitionID]commit {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return maps.Clone(f.latest)
}
