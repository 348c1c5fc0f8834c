package sink

// A sink that wants each match's key gets it by way of the match's line, since lines are all that shards,
// a cluster's journal and checkpoints pass on. Such a line starts with the parts of the key, as a JSON array.

import (
	"bytes"
	"encoding/json"
)

// cutKey parts a line from its key, which is nil if it has none. A key of one part is plain text.
func cutKey(line []byte) (key, rest []byte) {
	if line[0] != '[' {
		return nil, line
	}
	var parts []json.RawMessage
	decoder := json.NewDecoder(bytes.NewReader(line))
	_ = decoder.Decode(&parts) // this program wrote it
	if key, rest = line[:decoder.InputOffset()], line[decoder.InputOffset():]; len(parts) == 1 {
		key = append([]byte{}, jsonText(parts[0])...)
	}
	return key, rest
}

// withoutKeys is for lines that were kept for one sink, and go to another.
func withoutKeys(lines []byte) (plain []byte) {
	for line := range bytes.Lines(lines) {
		_, line = cutKey(line)
		plain = append(plain, line...)
	}
	return plain
}
