package scan

import (
	"encoding/binary"
	"math/bits"
)

// These functions test eight bytes at once. A mask has the high bit of each byte that passes. The
// lowest such bit is exact; a higher one may be set wrongly, but is never missing.

const (
	eachByte = 0x0101010101010101
	highBits = 0x8080808080808080
)

func word(b []byte, i int) uint64 { return binary.LittleEndian.Uint64(b[i : i+8 : i+8]) }

// maskZero is exact in every byte.
func maskZero(x uint64) uint64 { return ^(x&^highBits + ^uint64(highBits) | x) & highBits }

func firstByte(mask uint64) int { return bits.TrailingZeros64(mask) >> 3 }

func isDigit(c byte) bool { return c-'0' <= 9 }

func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }

func isSpace(c byte) bool { return c <= ' ' && (c == ' ' || c == '\n' || c == '\t' || c == '\r') }

func skipDigits(b []byte, i int) int {
	for uint(i) < uint(len(b)) && isDigit(b[i]) {
		i++
	}
	return i
}

func skipSpaces(b []byte, i int) int {
	for uint(i) < uint(len(b)) && isSpace(b[i]) {
		i++
	}
	return i
}

// hexDigit is the value of c, or 16 if it is no digit.
func hexDigit(c byte) rune {
	switch {
	case isDigit(c):
		return rune(c - '0')
	case (c|0x20)-'a' < 6:
		return rune((c|0x20)-'a') + 10
	}
	return 16
}

// Trim drops the white space around b.
func Trim(b []byte) []byte {
	b = b[skipSpaces(b, 0):]
	for len(b) > 0 && isSpace(b[len(b)-1]) {
		b = b[:len(b)-1]
	}
	return b
}
