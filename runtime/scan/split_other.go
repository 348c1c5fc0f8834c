//go:build !amd64 || !gc || purego

package scan

func splitLine(b []byte, delimiter byte, starts []int) (end, cells int, dressed bool) {
	return splitWords(b, delimiter, starts)
}
