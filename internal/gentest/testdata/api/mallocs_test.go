package api

import (
	"runtime"
	"runtime/debug"
	"testing"
)

// TestMain keeps the runtime's own allocations out of the counts.
func TestMain(m *testing.M) {
	runtime.GOMAXPROCS(1)
	debug.SetGCPercent(-1)
	m.Run()
}

// mallocs counts exactly, where testing.AllocsPerRun would round down and leave out the first call.
func mallocs(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.Mallocs - before.Mallocs
}
