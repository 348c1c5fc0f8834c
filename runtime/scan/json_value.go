package scan

import "strings"

// ResetValue starts on a text that should be just one value, of which the caller then reads all. It is
// false if the text is plainly something else: most log lines are, and an error would allocate.
func (s *JSON) ResetValue(text []byte) bool {
	if len(text) == 0 {
		return false
	}
	s.Reset(text, Position{})
	if i := strings.IndexByte(`{["`, text[0]); i >= 0 {
		return len(text) > 1 && text[len(text)-1] == `}]"`[i]
	}
	end, isNumber := numberEnd(text, 0)
	return isNumber && end == len(text) || string(text) == "true" || string(text) == "false" || string(text) == "null"
}
