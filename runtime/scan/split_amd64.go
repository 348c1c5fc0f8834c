//go:build gc && !purego

package scan

// splitLine does what splitWords does, 64 bytes at a time.
//
//go:noescape
func splitLine(b []byte, delimiter byte, starts []int) (end, cells int, dressed bool)
