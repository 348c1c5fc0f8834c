package cases

import (
	"math"
	"slices"
)

// tolerance is the relative error that the order of a sum's terms may cause.
const tolerance = 1e-9

// Includes compares two values from encoding/json, and lets got have members that want leaves out.
func Includes(want, got any) bool {
	switch want := want.(type) {
	case map[string]any:
		got, ok := got.(map[string]any)
		for name, member := range want {
			_, present := got[name]
			ok = ok && present && Includes(member, got[name])
		}
		return ok
	case []any:
		got, ok := got.([]any)
		return ok && slices.EqualFunc(want, got, Includes)
	case float64:
		got, ok := got.(float64)
		return ok && (want == got || want != math.Trunc(want) && math.Abs(want-got) <= tolerance*math.Abs(want))
	}
	return want == got
}
