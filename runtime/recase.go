package runtime

// Lower and Upper write into scratch space, eight ASCII bytes at a time. A long string is converted
// once between Resets. It is recognised by its bytes, of which a copy is kept, and not by its address:
// a borrowed string's buffer may have been filled again.

import (
	"encoding/binary"
	"slices"
	"unicode"
	"unicode/utf8"
	"unsafe"
)

// shortestRemembered is the length below which it is as cheap to convert a string as to look it up.
const shortestRemembered = 64

// conversion is a string, and the first letter of the case that it is to lose.
type conversion struct {
	source string
	wrongA byte
}

// conversions holds the results since Reset: the first few in a list, and any others in a map.
type conversions struct {
	first [8]struct {
		conversion
		result string
	}
	others map[conversion]string
}

// Reset ends the life of the strings in scratch space, such as those that Lower and Upper returned.
func (t *Text) Reset() { t.scratch, t.conversions = t.scratch[:0], 0 }

// ReserveCasing prepares for Lower and Upper alone, so that strings of usual lengths allocate nothing.
func (t *Text) ReserveCasing() {
	t.scratch, t.converted = make([]byte, 0, 8*chunkSize), new(conversions)
}

// Lower is strings.ToLower, with a result that lasts until Reset.
func (t *Text) Lower(s string) string { return t.recase(s, 'A') }

// Upper is strings.ToUpper, with a result that lasts until Reset.
func (t *Text) Upper(s string) string { return t.recase(s, 'a') }

func (t *Text) recase(s string, wrongA byte) string {
	switch {
	case isRecased(s, wrongA):
		return s
	case len(s) < shortestRemembered:
		return t.convert(s, wrongA)
	case t.converted == nil:
		t.converted = new(conversions)
	}
	c, wanted := t.converted, conversion{s, wrongA}
	for i := range min(t.conversions, len(c.first)) {
		if c.first[i].conversion == wanted {
			return c.first[i].result
		}
	}
	if t.conversions > len(c.first) {
		if result, ok := c.others[wanted]; ok {
			return result
		}
	}
	t.scratch = append(slices.Grow(t.scratch, 2*len(s)), s...)
	kept := conversion{t.scratchFrom(len(t.scratch) - len(s)), wrongA}
	result := t.convert(s, wrongA)
	c.add(t.conversions, kept, result)
	t.conversions++
	return result
}

func (c *conversions) add(earlier int, key conversion, result string) {
	switch {
	case earlier < len(c.first):
		c.first[earlier].conversion, c.first[earlier].result = key, result
		return
	case c.others == nil:
		c.others = map[conversion]string{}
	case earlier == len(c.first):
		clear(c.others)
	}
	c.others[key] = result
}

func (t *Text) scratchFrom(from int) string {
	return unsafe.String(&t.scratch[from], len(t.scratch)-from)
}

const (
	eachByte = 0x0101010101010101
	highBits = 0x80 * eachByte
)

func firstWord(s string) uint64 {
	return binary.LittleEndian.Uint64(unsafe.Slice(unsafe.StringData(s), len(s)))
}

// wrongLetters sets the high bit of each byte that is a letter from wrongA on, in a word of ASCII.
func wrongLetters(word uint64, wrongA byte) uint64 {
	fromA := word + uint64(0x80-wrongA)*eachByte
	pastZ := word + uint64(0x80-wrongA-26)*eachByte
	return fromA &^ pastZ & highBits
}

// isRecased reports whether s is ASCII, and has no letter of the wrong case.
func isRecased(s string, wrongA byte) bool {
	for ; len(s) >= 8; s = s[8:] {
		if word := firstWord(s); word&highBits|wrongLetters(word, wrongA) != 0 {
			return false
		}
	}
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf || s[i]-wrongA < 26 {
			return false
		}
	}
	return true
}

func (t *Text) convert(s string, wrongA byte) string {
	const caseBit = 'a' - 'A'
	wanted := Pick(wrongA == 'A', unicode.LowerCase, unicode.UpperCase)
	from, out := len(t.scratch), slices.Grow(t.scratch, len(s))
	for s != "" {
		if len(s) >= 8 && firstWord(s)&highBits == 0 {
			word := firstWord(s)
			out, s = binary.LittleEndian.AppendUint64(out, word^wrongLetters(word, wrongA)/(0x80/caseBit)), s[8:]
		} else if c := s[0]; c < utf8.RuneSelf {
			out, s = append(out, c^caseBit&byte(Mask(c-wrongA < 26))), s[1:]
		} else {
			r, size := utf8.DecodeRuneInString(s)
			out, s = utf8.AppendRune(out, unicode.To(wanted, r)), s[size:]
		}
	}
	t.scratch = out
	return t.scratchFrom(from)
}
