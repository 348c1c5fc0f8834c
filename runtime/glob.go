package runtime

import (
	"strings"
	"unicode/utf8"
)

// Glob reports whether all of s fits a pattern in which * is any text, ? is one code point, and
// [a-c] and [^a-c] are classes. A [ that is not closed is plain.
func Glob(s, pattern string) bool {
	// As in Like, only the latest * is ever worth retrying.
	retryText, retryPattern, canRetry := "", "", false
	for s != "" {
		if pattern != "" && pattern[0] == '*' {
			if pattern = pattern[1:]; pattern == "" {
				return true
			}
			s = skipToPlain(s, pattern[0])
			retryText, retryPattern, canRetry = s, pattern, true
			continue
		}
		if taken, used := globOne(s, pattern); used > 0 {
			s, pattern = s[taken:], pattern[used:]
			continue
		}
		if !canRetry {
			return false
		}
		_, size := utf8.DecodeRuneInString(retryText)
		retryText = skipToPlain(retryText[size:], retryPattern[0])
		s, pattern = retryText, retryPattern
	}
	return strings.TrimLeft(pattern, "*") == ""
}

// skipToPlain is skipTo for the first byte of a glob.
func skipToPlain(s string, first byte) string {
	if first == '*' || first == '?' || first == '[' {
		return s
	}
	return skipTo(s, first)
}

// globOne returns how much of s and of pattern their first items match, or zeros.
func globOne(s, pattern string) (taken, used int) {
	switch {
	case pattern == "":
		return 0, 0
	case pattern[0] == '?':
		_, size := utf8.DecodeRuneInString(s)
		return size, 1
	case pattern[0] == '[':
		members, negated := strings.CutPrefix(pattern[1:], "^")
		if end := 1 + strings.IndexByte(members[min(1, len(members)):], ']'); end > 0 {
			if r, size := utf8.DecodeRuneInString(s); inClass(r, members[:end]) != negated {
				return size, len(pattern) - len(members) + end + 1
			}
			return 0, 0
		}
	}
	if s[0] == pattern[0] {
		return 1, 1
	}
	return 0, 0
}

func inClass(r rune, members string) bool {
	for members != "" {
		low, size := utf8.DecodeRuneInString(members)
		high := low
		if members = members[size:]; len(members) > 1 && members[0] == '-' {
			high, size = utf8.DecodeRuneInString(members[1:])
			members = members[1+size:]
		}
		if low <= r && r <= high {
			return true
		}
	}
	return false
}
