//go:build long

package decode_test

import (
	"testing"

	"github.com/cepgen/cepgen/runtime/scan"
)

func TestLargeDecodersDoNotAllocate(t *testing.T) {
	for _, w := range workloads {
		t.Run(w.name, func(t *testing.T) {
			// Package regexp allocates the groups of each line that it matches.
			if _, allocations := w.build(t, 70)(10); allocations > 0 && w.format != scan.FormatLines {
				t.Errorf("%v allocations a record", allocations)
			}
		})
	}
}
