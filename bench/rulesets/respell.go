package rulesets

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var (
	ilike = regexp.MustCompile(`(\w+) ILIKE ("(?:[^"\\]|\\.)*")`)
	// oneText is a pattern whose only wildcards are a % at either end.
	oneText = regexp.MustCompile(`(?s)^(%?)((?:[^%_\\]|\\.)*)(%?)$`)
	escape  = regexp.MustCompile(`(?s)\\(.)`)
)

// respell replaces each ILIKE by a test of the field in lower case: a function or = where one will
// do, and otherwise LIKE.
func respell(text string) string {
	return ilike.ReplaceAllStringFunc(text, func(test string) string {
		found := ilike.FindStringSubmatch(test)
		pattern, err := strconv.Unquote(found[2])
		if err != nil {
			return test // for the compiler to refuse
		}
		field, pattern := "lower("+found[1]+")", strings.ToLower(pattern)
		parts := oneText.FindStringSubmatch(pattern)
		if parts == nil {
			return fmt.Sprintf("%s LIKE %q", field, pattern)
		}
		forms := map[[2]string]string{
			{"%", "%"}: "contains(%s, %q)", {"", "%"}: "starts_with(%s, %q)", {"%", ""}: "ends_with(%s, %q)", {"", ""}: "%s = %q",
		}
		return fmt.Sprintf(forms[[2]string{parts[1], parts[3]}], field, escape.ReplaceAllString(parts[2], "$1"))
	})
}
