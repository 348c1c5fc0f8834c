package runtime

import (
	"hash/maphash"
	"strings"
	"unicode/utf8"
	"unsafe"
)

// Text manages the strings and lists that a matcher makes or keeps.
type Text struct {
	// Borrowed says that pushed strings lie in a buffer that will be reused, so the matcher must
	// copy those that it keeps or reports.
	Borrowed bool

	scratch []byte // results of Lower, Concat and their like, until Reset
	chunk   []byte // copies; never overwritten, so they are ordinary strings
	recent  *[recentCopies]string
	seed    maphash.Seed
	lists   *keptLists

	conversions int // of long strings, since Reset
	converted   *conversions

	workspaces Workspaces
}

const (
	recentCopies = 1 << 15
	// One live string keeps its whole chunk from the garbage collector, so chunks are small.
	chunkSize = 2048
)

// Reserve prepares for strings to be made, so that the first few allocate nothing.
func (t *Text) Reserve() {
	t.scratch, t.chunk = make([]byte, 0, 32*chunkSize), make([]byte, 0, 128*chunkSize)
	t.recent, t.seed = new([recentCopies]string), maphash.MakeSeed()
	t.converted = new(conversions)
}

// Keep returns a pushed string in a form that may outlive the push.
func (t *Text) Keep(s string) string {
	if t.Borrowed {
		return t.Copy(s)
	}
	return s
}

// KeepOptional is Keep for a string that may be null.
func (t *Text) KeepOptional(s Optional[string]) Optional[string] {
	return Optional[string]{t.Keep(s.Value), s.Valid}
}

// Copy returns a lasting copy of s. A string that was copied lately is not copied again.
func (t *Text) Copy(s string) string {
	if s == "" {
		return ""
	}
	if t.recent == nil {
		t.recent, t.seed = new([recentCopies]string), maphash.MakeSeed()
	}
	set := t.recentSet(s)
	for _, known := range set {
		if known == s {
			return known
		}
	}
	copy(set[1:], set)
	set[0] = t.store(s)
	return set[0]
}

// recentSet returns the places in which a recent copy of s may be.
func (t *Text) recentSet(s string) []string {
	const ways = 4
	return t.recent[maphash.String(t.seed, s)%recentCopies&^(ways-1):][:ways]
}

func (t *Text) store(s string) string {
	if len(s) > cap(t.chunk)-len(t.chunk) {
		if len(s) > chunkSize/4 {
			return strings.Clone(s)
		}
		t.chunk = make([]byte, 0, chunkSize)
	}
	t.chunk = append(t.chunk, s...)
	return unsafe.String(&t.chunk[len(t.chunk)-len(s)], len(s))
}

// Like reports whether s fits a pattern in which % is any text, _ is one code point, and a
// backslash makes the next character literal.
func Like(s, pattern string) bool {
	// Only the latest % is ever worth retrying, so there is no recursion.
	retryText, retryPattern, canRetry := "", "", false
	for s != "" {
		if pattern != "" && pattern[0] == '%' {
			if pattern = pattern[1:]; pattern == "" {
				return true
			}
			s = skipTo(s, pattern[0])
			retryText, retryPattern, canRetry = s, pattern, true
			continue
		}
		if taken, used := likeOne(s, pattern); used > 0 {
			s, pattern = s[taken:], pattern[used:]
			continue
		}
		if !canRetry {
			return false
		}
		_, size := utf8.DecodeRuneInString(retryText)
		retryText = skipTo(retryText[size:], retryPattern[0])
		s, pattern = retryText, retryPattern
	}
	return strings.TrimLeft(pattern, "%") == ""
}

// skipTo drops the start of s, where a pattern that begins with this byte cannot match.
func skipTo(s string, first byte) string {
	if first >= utf8.RuneSelf || first == '%' || first == '_' || first == '\\' {
		return s
	}
	if at := strings.IndexByte(s, first); at >= 0 {
		return s[at:]
	}
	return ""
}

// likeOne returns how much of s and of pattern their first items match, or zeros.
func likeOne(s, pattern string) (taken, used int) {
	switch {
	case pattern == "":
	case pattern[0] == '_':
		_, size := utf8.DecodeRuneInString(s)
		return size, 1
	case pattern[0] == '\\' && len(pattern) > 1:
		if s[0] == pattern[1] {
			return 1, 2
		}
	case s[0] == pattern[0]:
		return 1, 1
	}
	return 0, 0
}
