package scan

import "bytes"

// splitWords is splitLine for any processor. It finds the first line feed, or gives -1 if there is none
// well inside b. It counts the cells before it, up to len(starts), and notes the start of each but the
// first. They are dressed if one starts, or one but the last ends, with a byte up to '"', as all
// padding and quotes are.
func splitWords(b []byte, delimiter byte, starts []int) (end, cells int, dressed bool) {
	if end = bytes.IndexByte(b, '\n'); end < 0 || end+8 > len(b) {
		return -1, 0, false
	}
	isLow := func(c byte) bool { return c <= '"' && c != delimiter && c != '\n' }
	cells, dressed = 1, isLow(b[0])
	for i := 0; i < end; i += 8 {
		for mask := maskZero(word(b, i) ^ eachByte*uint64(delimiter)); mask != 0; mask &= mask - 1 {
			at := i + firstByte(mask)
			if at >= end || cells == len(starts) {
				break
			}
			dressed = dressed || isLow(b[at+1]) || isLow(b[max(at-1, 0)])
			starts[cells] = at + 1
			cells++
		}
	}
	return end, cells, dressed
}
