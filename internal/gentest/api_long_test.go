//go:build long

package gentest

import (
	"testing"

	"github.com/cepgen/cepgen/nfa"
)

// The plan of a large rule set keeps every promise of the ordinary one.
func TestAPIOfLargePlan(t *testing.T) {
	testAPI(t, nfa.Options{Large: true}, func(string) bool { return true })
}
