package runtime

import (
	"testing"
	"unsafe"
)

func TestLinksMirrorEntriesAndRuns(t *testing.T) {
	e := Entry[byte, int64]{hash: 1, Next: 2}
	if got := *(*entryLinks)(unsafe.Pointer(&e.hash)); got != (entryLinks{hash: 1, next: 2}) {
		t.Errorf("an entry reads as %+v", got)
	}
	r := Run[byte]{Start: 1, Key: 2, Next: 3, Prev: 4, newer: 5, older: 6}
	if got := *(*runLinks)(unsafe.Pointer(&r.Start)); got != (runLinks{start: 1, key: 2, next: 3, prev: 4, newer: 5, older: 6}) {
		t.Errorf("a run reads as %+v", got)
	}
}
