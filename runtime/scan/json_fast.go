package scan

// The functions here read a whole value in one loop, with their state in registers. They give up at
// the end of the window, at a line break and at any fault, and the tokenizer then starts over.

// gaveUp is the end of a value that could not be read in one go.
const gaveUp = -1

// plainWordsEnd is plainEnd for text that ends well inside b. Unlike that, it is inlined.
func plainWordsEnd(b []byte, i int) int {
	for ; i+8 <= len(b); i += 8 {
		if mask := maskUnplain(word(b, i)); mask != 0 {
			return i + firstByte(mask)
		}
	}
	return i
}

// bareEnd finds the end of the number or literal at i.
func bareEnd(b []byte, i int) (end int, kind Kind) {
	switch rest := b[i:]; {
	case len(rest) < 5:
	case string(rest[:4]) == "true":
		return i + 4, Bool
	case string(rest[:5]) == "false":
		return i + 5, Bool
	case string(rest[:4]) == "null":
		return i + 4, Null
	default:
		if end, ok := numberEnd(b, i); ok && end < len(b) {
			return end, Number
		}
	}
	return gaveUp, Invalid
}

// valueEnd finds the end of the value at i, which may nest to the given depth.
func valueEnd(b []byte, i, maxDepth int) int {
	var (
		objects uint64 // a bit for each open bracket, set for an object; the lowest is the innermost
		depth   int
		isKey   bool
	)
	for i+1 < len(b) {
		switch c := b[i]; {
		case c == '"':
			if i = plainWordsEnd(b, i+1); i < len(b) && b[i] == '"' {
				i++
			} else if i = escapedEnd(b, i); i < 0 {
				return gaveUp
			}
			if isKey {
				if i >= len(b) || b[i] != ':' {
					return gaveUp
				}
				i, isKey = i+1, false
				continue
			}
		case c == ' ':
			i++
			continue
		case isKey:
			return gaveUp
		case c|0x20 != '{':
			if i, _ = bareEnd(b, i); i < 0 {
				return gaveUp
			}
		case depth >= min(maxDepth, 64):
			return gaveUp
		case b[i+1] == c+2: // an empty object or array
			i += 2
		default:
			i, depth, objects, isKey = i+1, depth+1, objects<<1|uint64(c>>5&1), c == '{'
			continue
		}
		for ; depth > 0 && i < len(b) && b[i] == ']'|byte(objects&1)<<5; i++ {
			depth, objects = depth-1, objects>>1
		}
		if depth == 0 {
			return i
		} else if i >= len(b) || b[i] != ',' {
			return gaveUp
		}
		i, isKey = i+1, objects&1 != 0
	}
	return gaveUp
}
