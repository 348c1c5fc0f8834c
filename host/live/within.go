package live

import (
	"net/url"
	"slices"
	"strings"
	"unicode"
)

// PathWithin reports whether the path of a URL, as written, starts with all the parts of another. It refuses
// whatever some server could take for a step up or for a further slash, however often it decodes the path.
func PathWithin(path, prefix string) bool {
	parts, wanted := strings.Split(strings.TrimPrefix(path, "/"), "/"), strings.FieldsFunc(prefix, func(c rune) bool { return c == '/' })
	for i, part := range parts {
		plain, err := url.PathUnescape(part)
		name, _, _ := strings.Cut(plain, ";")
		if err != nil || name != "" && strings.Trim(name, ". ") == "" || strings.ContainsAny(plain, `/\%`) ||
			strings.ContainsFunc(plain, func(c rune) bool { return unicode.IsControl(c) || c == unicode.ReplacementChar }) {
			return false
		}
		parts[i] = plain
	}
	return len(parts) >= len(wanted) && slices.EqualFunc(parts[:len(wanted)], wanted, func(part, written string) bool {
		plain, err := url.PathUnescape(written)
		return err == nil && part == plain
	})
}
