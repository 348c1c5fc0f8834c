//go:build gc && !purego

package scan

// plainRun does what plainWordsEnd does, 32 bytes at a time.
//
//go:noescape
func plainRun(b []byte, i int) int

// unescapeRun does what unescapeWords does, 32 bytes at a time.
//
//go:noescape
func unescapeRun(dst, src []byte) (written, read int)
