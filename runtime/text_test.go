package runtime

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unsafe"
)

func randomText(random *rand.Rand, pieces []string, most int) (text string, chosen []int) {
	for range random.IntN(most + 1) {
		i := random.IntN(len(pieces))
		text, chosen = text+pieces[i], append(chosen, i)
	}
	return text, chosen
}

func TestLikeAgreesWithRegexp(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	likes, regexps := []string{"a", "é", "%", "_", `\%`, `\\`}, []string{"a", "é", ".*", ".", "%", `\\`}
	for range 2000 {
		pattern, chosen := randomText(random, likes, 5)
		source := "^(?s)"
		for _, i := range chosen {
			source += regexps[i]
		}
		expected := regexp.MustCompile(source + "$")
		for range 20 {
			text, _ := randomText(random, []string{"a", "a", "é", "è", "%", `\`, "\n"}, 5)
			if got := Like(text, pattern); got != expected.MatchString(text) {
				t.Fatalf("%q LIKE %q is %t", text, pattern, got)
			}
		}
	}
}

func TestRecasingAgreesWithStrings(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	var text Text
	for range 2000 {
		s, _ := randomText(random, []string{"a", "Z", "@", "[", "{", "É", "ß", "İ", "ǅ", "\xff"}, 6)
		if lower, upper := text.Lower(s), text.Upper(s); lower != strings.ToLower(s) || upper != strings.ToUpper(s) {
			t.Fatalf("%q gives %q and %q", s, lower, upper)
		}
		text.Reset()
	}
}

func TestKeptTextOutlivesItsBuffer(t *testing.T) {
	text, buffer := Text{Borrowed: true}, make([]byte, 2*chunkSize)
	var kept []string
	for length := range len(buffer) {
		for i := range length {
			buffer[i] = 'a' + byte(length%26)
		}
		kept = append(kept, text.Keep(unsafe.String(&buffer[0], length)))
	}
	for length, s := range kept {
		if s != strings.Repeat(string(rune('a'+length%26)), length) {
			t.Fatalf("the string of %d bytes has changed", length)
		}
	}
}
