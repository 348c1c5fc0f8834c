package live

import "time"

// Partition takes the records of one part of a log, in order, from one goroutine.
type Partition interface {
	// Add puts a record in the batch under way. It does not keep its bytes.
	Add(offset int64, data []byte)
	// Send ends the batch. It waits while the program is behind, and fails once that has stopped. The first
	// batch only gives the cursor at which reading starts, and has no records. Nor has one that Rewinds.
	// Both bring a checkpoint forward.
	Send(Batch) error
	// CaughtUp says that all that was written before a moment has been sent. Other partitions wait for that.
	CaughtUp(before time.Time)
	// Lost is as for a Receiver.
	Lost(count int64, cause string)
}

// Batch describes some records of a Partition.
type Batch struct {
	Topic string
	// Cursor is the place after them. A restart may start at the cursor of an earlier batch: the records that
	// were matched since are known by their offsets.
	Cursor func() string
	// Rewinds says that offsets which have been sent before, in any run, will now stand for other records.
	Rewinds bool
	// More says that the partition has further records, which time should wait for.
	More bool
	// Written is when the last of them was first known to be there, which in a backlog is long before it is read.
	Written time.Time
	// Saved, if set, is called once the matches are written and, if there is a state file, a checkpoint covers
	// the batch, unless that covers a later one too. It brings no checkpoint forward, and must not wait.
	Saved func()
}
