package scan

// contentEnd finds the end tag that follows the content at i, which may nest to the given depth.
// Like valueEnd, it gives up at all but the plainest syntax.
func contentEnd(b []byte, i, maxDepth int) int {
	var open [16]element // by their places in b
	depth := 0
	for {
		if i = textWordsEnd(b, i); i+2 >= len(b) || b[i] != '<' {
			if i = passedOver(b, i); i == gaveUp {
				return gaveUp
			}
			continue
		}
		if b[i+1] != '/' {
			name := element{i + 1, nameEnd(b, i+1)}
			if i = name.end; i < len(b) && b[i] != '>' {
				i = attributesEnd(b, i)
			}
			if name.end == name.start || uint(i) >= uint(len(b)) || depth >= min(maxDepth, len(open)) {
				return gaveUp
			}
			if b[i-1] != '/' {
				open[depth] = name
				depth++
			}
			i++
			continue
		}
		if depth--; depth < 0 {
			return i
		}
		if i = endTagEnd(b, i, b[open[depth].start:open[depth].end]); i == gaveUp {
			return gaveUp
		}
	}
}

// textWordsEnd finds the first '<', '&' or carriage return from i on, if that is well inside b.
func textWordsEnd(b []byte, i int) int {
	for ; i+8 <= len(b); i += 8 {
		if mask := maskMarkup(word(b, i)); mask != 0 {
			return i + firstByte(mask)
		}
	}
	return i
}

func maskMarkup(x uint64) uint64 {
	return ((x ^ '<'*eachByte - eachByte) | (x ^ '&'*eachByte - eachByte) | (x ^ '\r'*eachByte - eachByte)) &^ x & highBits
}

// passedOver finds the end of the carriage return or the short reference at i.
func passedOver(b []byte, i int) int {
	const longest = len("&#x10FFFF;")
	switch {
	case i+longest > len(b):
	case b[i] == '\r':
		return i + 1
	case b[i] == '&':
		for end := i + 2; end < i+longest; end++ {
			if b[end] == ';' && character(b[i+1:end]) > 0 {
				return end + 1
			}
		}
	}
	return gaveUp
}

// attributesEnd finds the '>' after the attributes at i.
func attributesEnd(b []byte, i int) int {
	for {
		i = skipSpaces(b, i)
		switch end := nameEnd(b, i); {
		case end+2 >= len(b):
			return gaveUp
		case end == i && b[i] == '>':
			return i
		case end == i && b[i] == '/' && b[i+1] == '>':
			return i + 1
		case end == i || b[end] != '=' || b[end+1] != '"' && b[end+1] != '\'':
			return gaveUp
		default:
			if i = charsEnd(b, end+2, b[end+1]); i == len(b) || b[i] != b[end+1] {
				return gaveUp
			}
			i++
		}
	}
}

// endTagEnd finds the end of the tag at i, if that is plainly the end tag for name.
func endTagEnd(b []byte, i int, name []byte) int {
	end := i + 2 + len(name)
	if end >= len(b) || b[end] != '>' || string(b[i:i+2]) != "</" {
		return gaveUp
	}
	if len(name) <= 8 && cap(name) >= 8 && i+10 <= len(b) {
		if (word(b, i+2)^word(name[:8], 0))<<((64-8*len(name))&63) == 0 {
			return end + 1
		}
	} else if string(b[i+2:end]) == string(name) {
		return end + 1
	}
	return gaveUp
}
