//go:build !amd64 || !gc || purego

package scan

func plainRun(b []byte, i int) int { return plainWordsEnd(b, i) }

func unescapeRun(dst, src []byte) (written, read int) { return unescapeWords(dst, src) }
