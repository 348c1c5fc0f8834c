package scan

import "encoding/binary"

// Elements of one kind tend to have the same children in the same order, and most of those hold only
// text. If the two tags of such a child are known beforehand, each is passed with one comparison of
// masked words, and the element never goes on the stack of open ones.

// Leaf is an element that is likely to come next. Its zero value is none.
type Leaf struct {
	words, masks [leafWords]uint64 // of the name and the '>' after it
	size         int               // of those
	local        int               // where the name starts, after any prefix
}

// A Leaf has a name of less than leafBytes.
const (
	leafWords = 3
	leafBytes = 8 * leafWords
)

func (l *Leaf) isAt(b *[leafBytes]byte) bool {
	return binary.LittleEndian.Uint64(b[0:])&l.masks[0] == l.words[0] && (l.size <= 8 ||
		binary.LittleEndian.Uint64(b[8:])&l.masks[1] == l.words[1] && binary.LittleEndian.Uint64(b[16:])&l.masks[2] == l.words[2])
}

// GuessedLeaf is Child, Name and the Trim of Content, if the next child has the name of l, no attributes, and
// only plain text. Otherwise it reads nothing.
func (s *XML) GuessedLeaf(l *Leaf) (name, content []byte, ok bool) {
	b := s.buf
	i := skipSpaces(b, s.pos)
	if i+1+leafBytes > len(b) || b[i] != '<' || !l.isAt((*[leafBytes]byte)(b[i+1:])) || l.size == 0 {
		return nil, nil, false
	}
	start := i + 1 + l.size
	end := textWordsEnd(b, start)
	if end+2+leafBytes > len(b) || b[end] != '<' || b[end+1] != '/' || !l.isAt((*[leafBytes]byte)(b[end+2:])) ||
		s.due != noDuty || len(s.open) >= s.Limits.depth() {
		return nil, nil, false
	}
	s.tokenAt, s.pos = s.base+int64(end), end+2+l.size
	if content = b[start:end]; b[start] <= ' ' || b[end-1] <= ' ' {
		content = Trim(content)
	}
	return b[i+1+l.local : start-1], content, true
}

// Closes is Child, if the open element plainly ends at the very next byte. Otherwise it reads nothing.
func (s *XML) Closes() bool {
	return s.pos+1 < len(s.buf) && s.buf[s.pos+1] == '/' && s.due == noDuty && s.closeAt(s.pos)
}

// LearnLeaf makes l a guess of the element that has just started, and reports whether it could.
func (s *XML) LearnLeaf(l *Leaf) bool {
	size := len(s.tag) + 1
	start := s.pos - size
	if size > leafBytes || s.base+int64(start) != s.tokenAt+1 || start+leafBytes > len(s.buf) {
		return false
	}
	for w := range l.words {
		l.masks[w] = 1<<(8*max(size-8*w, 0)) - 1
		l.words[w] = word(s.buf, start+8*w) & l.masks[w]
	}
	l.size, l.local = size, s.local
	return true
}
