package sink

// A sink that wants each match's key gets it by way of the match's line, since lines are all that shards,
// a cluster's journal and checkpoints pass on. Such a line starts with the parts of the key, as a JSON array.

import "bytes"

// cutKey parts a line from its key, which is nil if it has none. A key of one part is plain text.
func cutKey(line []byte) (key, rest []byte) {
	if line[0] != '[' {
		return nil, line
	}
	end, parts := 1, 1
	for depth, quoted := 1, false; depth > 0; end++ { // a json.Decoder would take longer than all the rest of a match
		switch c := line[end]; {
		case c == '\\':
			end++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '[' || c == '{':
			depth++
		case c == ']' || c == '}':
			depth--
		case c == ',' && depth == 1:
			parts++
		}
	}
	if parts == 1 {
		return append([]byte{}, jsonText(line[1:end-1])...), line[end:]
	}
	return line[:end], line[end:]
}

// withoutKeys is for lines that were kept for one sink, and go to another.
func withoutKeys(lines []byte) (plain []byte) {
	for line := range bytes.Lines(lines) {
		_, line = cutKey(line)
		plain = append(plain, line...)
	}
	return plain
}
