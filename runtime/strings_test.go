package runtime

import (
	"math"
	"testing"
)

func TestSubstrClipsItsWindow(t *testing.T) {
	for _, c := range []struct {
		from, n int64
		want    string
	}{
		{2, 2, "éc"}, {0, 2, "a"}, {-1, 5, "d"}, {-6, 3, "a"}, {-9, 2, ""}, {5, 1, ""}, {2, 0, ""},
		{2, math.MaxInt64, "écd"}, {math.MaxInt64, math.MaxInt64, ""}, {math.MinInt64, 0, ""}, {math.MinInt64, math.MaxInt64, "aéc"},
	} {
		if got := Substr("aécd", c.from, c.n); got != c.want {
			t.Errorf("Substr(%d, %d) = %q, want %q", c.from, c.n, got, c.want)
		}
	}
}

func TestTextFunctionsDoNotAllocate(t *testing.T) {
	var text Text
	x := MustExtractor(`user=(\w+)`)
	allocations := testing.AllocsPerRun(100, func() {
		text.Reset()
		for _, name := range [...]string{"ann", "bob"} {
			line := text.Replace(text.Concat("a user:", name, " b"), ":", "=")
			if got := x.Extract(text.Workspaces(), line); got.Value != name || SplitPart(line, " ", -1).Value != "b" || !Glob(line, "*=[a-b]*") {
				t.Fatal("wrong result for " + name)
			}
		}
	})
	if allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}
