package follow

// A text can go on in another file than the one it was read from: in the copy that was made before
// that was truncated, or in a longer copy that has replaced it. The reader of the text sees no seam.

import (
	"bytes"
	"time"
)

// longestRewrite is how long a file may take to get back what it held.
const longestRewrite = time.Minute

const noCopy = "it was truncated and no copy lies beside it, so any lines that had not been read yet are gone"

// recover deals with a file that no longer holds what was read.
func (t *tail) recover() error {
	if found := t.findRead(); found != nil {
		t.moveTo(found).close()
		return nil
	}
	if err := t.awaitRewrite(); err != nil || t.intact() {
		return err
	}
	t.ended, t.final = true, true
	// A copy that ends sooner was made before the last lines were written, and those have been read.
	if found := t.find(t.startsAlike); found != nil {
		whole, _ := found.whole() // what there is of it
		t.cursor.add(whole)
		t.cursor.written = found.written()
		found.close()
		return nil
	}
	t.receiver.Lost(0, noCopy)
	return nil
}

// holdsResumed is intact for a text that is being resumed, of which little or nothing has been read again yet.
func (t *tail) holdsResumed() bool {
	return t.ended || t.file.packed || t.resumed.size == 0 || t.resumed.starts(t.file)
}

// findResumed deals with a file that was truncated just after it had been found.
func (t *tail) findResumed() {
	t.cursor.read = t.resumed
	if found := t.findRead(); found != nil {
		t.moveTo(found).close()
		return
	}
	t.ended, t.final = true, true
	t.receiver.Lost(0, noCopy)
}

// moveTo goes on in another file, and returns the one before.
func (t *tail) moveTo(file *logFile) (before *logFile) {
	before, t.file, t.final = t.file, file, file.packed
	t.identify(file.opened)
	t.ledger.hold(t.follower, file, t.head)
	return before
}

// awaitRewrite waits while a truncated file may be getting its text again, as it does from cp.
func (t *tail) awaitRewrite() error {
	began := time.Now()
	for grew, size := began, int64(0); time.Since(grew) < settle && time.Since(began) < longestRewrite; {
		if now := t.file.info().Size(); now >= t.offset || !agree(t.file.start(edge), t.head) {
			break
		} else if now != size {
			grew, size = time.Now(), now
		}
		if err := t.pause(poll); err != nil {
			return err
		}
	}
	return nil
}

func (t *tail) startsAlike(_ neighbour, file *logFile) bool {
	head := file.start(len(t.head))
	return len(head) > 0 && bytes.HasPrefix(t.head, head) && !bytes.Equal(head, t.file.start(len(head)))
}

// isBeingReplaced reports whether the file at the path has nothing yet but what was read.
func (t *tail) isBeingReplaced() bool {
	current, err := t.openCurrent()
	defer current.close()
	return err == nil && !current.packed && current.isStartOf(t.file)
}

// moveToReplacement goes on in the file at the path, if that starts with all that was read.
func (t *tail) moveToReplacement() bool {
	t.locate()
	defer t.ledger.lock()()
	current, err := t.openCurrent()
	if err != nil || t.offset == 0 || !t.cursor.read.starts(current) || t.hasSuccessor() || !t.ledger.isFree(t.follower, current) {
		current.close()
		return false
	}
	if before := t.moveTo(current); before.is(current.opened) { // it was put back
		before.close()
	} else {
		t.watch(before, t.offset)
	}
	return true
}
