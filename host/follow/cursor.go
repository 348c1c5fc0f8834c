package follow

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// minFinished is more than the number of rotations by which compression lags.
const minFinished = 3

// cursor is how far a rotation has been read.
type cursor struct {
	read    extent    // of the file that is being read
	written time.Time // when that had last changed; files that changed later are still to come
	// finished holds the files before it, which look new again if compressing them changes their time.
	finished []extent
	clues
}

// clues help to find the files of a rotation. A cursor of version 1 has none.
type clues struct {
	Inode  uint64 `json:"inode,omitempty"`  // of the file that is being read
	Target string `json:"target,omitempty"` // where a link led to it
	Names  string `json:"names,omitempty"`  // a pattern for the names that rotation was seen to give
	Others string `json:"others,omitempty"` // the extents of files that lay beside it, and so do not follow it
}

func (c cursor) String() string {
	text := fmt.Sprintf("%d%s%s", c.written.UnixNano(), spellExtents(c.read), spellExtents(c.finished...))
	if c.clues == (clues{}) {
		return text
	}
	more, _ := json.Marshal(c.clues) // strings and numbers cannot fail
	return text + "|" + string(more)
}

// parseCursor gives the zero cursor for the empty text.
func parseCursor(text string) (c cursor) {
	text, more, _ := strings.Cut(text, "|")
	var written int64
	extents := parseExtents(strings.TrimLeft(text, "-0123456789"))
	if _, err := fmt.Sscan(text, &written); err != nil || len(extents) == 0 {
		return cursor{}
	}
	c = cursor{read: extents[0], written: time.Unix(0, written), finished: extents[1:]}
	_ = json.Unmarshal([]byte(more), &c.clues) // it does without them
	return c
}

// finish moves c past the file that is being read.
func (c *cursor) finish() {
	c.add(c.read)
	c.read, c.Inode = extent{}, 0
}

func (c *cursor) add(finished extent) {
	if finished.size > 0 {
		c.finished = append([]extent{finished}, c.finished...)
	}
}

// trim forgets the older finished files, unless they are needed.
func (c *cursor) trim(needed func(extent) bool) {
	var kept []extent
	for i, e := range c.finished {
		if i < minFinished || needed(e) {
			kept = append(kept, e)
		}
	}
	c.finished = kept
}
