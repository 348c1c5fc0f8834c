package runtime

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unsafe"
)

func TestRecasingLongStringsAgreesWithStrings(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	pieces := []string{"abcdefghijklmnopqrstuvwxyz", "ABCXYZ", "@[`{", "\x00\x7f", "0", "0123456", "Ⱥ", "\xff"}
	var text Text
	for range 200 {
		var sources, results []string
		for range 20 {
			s, _ := randomText(random, pieces[:1+random.IntN(len(pieces))], 16)
			sources = append(sources, s)
		}
		for _, s := range append(sources, sources...) {
			results = append(results, text.Lower(s), text.Upper(s))
		}
		for i, s := range append(sources, sources...) {
			if results[2*i] != strings.ToLower(s) || results[2*i+1] != strings.ToUpper(s) {
				t.Fatalf("%q gives %q", s, results[2*i:2*i+2])
			}
		}
		text.Reset()
	}
}

func TestLongStringsAreRecasedOnce(t *testing.T) {
	var text Text
	var sources []string
	for i := range 20 {
		sources = append(sources, fmt.Sprint(strings.Repeat("a", 1000), "A", i))
	}
	event := func() {
		text.Reset()
		for range 50 {
			for _, s := range sources {
				text.Lower(s)
			}
		}
	}
	event()
	if allocations := testing.AllocsPerRun(5, event); allocations > 0 || len(text.scratch) > 2*len(strings.Join(sources, "")) {
		t.Errorf("%v allocations, and %d bytes of scratch", allocations, len(text.scratch))
	}
}

func TestRecasingSeesABufferChange(t *testing.T) {
	var text Text
	buffer := []byte(strings.Repeat("A", 2*shortestRemembered))
	borrowed := unsafe.String(&buffer[0], len(buffer))
	text.Lower(borrowed)
	buffer[shortestRemembered] = 'B'
	if got := text.Lower(borrowed); got != strings.ToLower(borrowed) {
		t.Errorf("got %s", got)
	}
}

func BenchmarkLower(b *testing.B) {
	for _, s := range []string{"ann", "Ann", `C:\Windows\System32\cmd.exe`, strings.Repeat("Some Text ", 100)} {
		b.Run(fmt.Sprint(len(s)), func(b *testing.B) {
			var text Text
			for b.Loop() {
				text.Reset()
				text.Lower(s)
			}
		})
	}
}
