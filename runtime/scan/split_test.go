package scan

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSplitLineAgreesWithPlainGo(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 50_000 {
		delimiter := ",\t ;"[r.IntN(4)]
		line := bytes.Repeat([]byte{"#a\xe9"[r.IntN(3)]}, r.IntN(200))
		for range min(len(line), r.IntN(8)) {
			line[min(r.IntN(4)*64+r.IntN(64)*r.IntN(2)+63*r.IntN(2), len(line)-1)] = []byte{delimiter, delimiter, delimiter, ' ', '"', '\r'}[r.IntN(6)]
		}
		text := slices.Concat(line, []byte("\n"), bytes.Repeat([]byte{delimiter, '"', '\n'}, 64))
		room := 1 + r.IntN(8)
		got, want := make([]int, room), make([]int, room)
		end, cells, dressed := splitLine(text, delimiter, got)
		wantEnd, wantCells, wantDressed := splitWords(text, delimiter, want)
		if end != wantEnd || cells != wantCells || !slices.Equal(got, want) || cells < room && dressed != wantDressed {
			t.Fatalf("%q: got %d %v %t, want %d %v %t", line, end, got, dressed, wantEnd, want, wantDressed)
		}
		if end, _, _ := splitLine(text[:len(line)], delimiter, got); end != -1 {
			t.Fatalf("%q: a line feed was found beyond its end", line)
		}
	}
}
