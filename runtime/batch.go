package runtime

// Batch is the part of a generated batch that does not depend on its events: their order, the keys that
// they will look up, and their errors. The events lie beside it, in a slice for each type.
type Batch struct {
	Ahead
	items []BatchItem

	pushing bool
	next    int // the first item that Next has not returned
	fetched int // the same among the keys
	err     error
}

// BatchItem is an event's type, and its index among those of that type.
type BatchItem struct {
	Kind, Index uint32
	place, keys uint32 // its index among all; how many keys are expected up to and with it
}

// Add notes an event, after Expect has for its keys.
func (b *Batch) Add(kind uint32, index int) {
	b.items = append(b.items, BatchItem{kind, uint32(index), uint32(len(b.items)), uint32(len(b.keys))})
}

// Begin starts a push, unless that or another call of the matcher is under way. End must then follow.
func (b *Batch) Begin(c *Core) bool {
	if b.pushing || c.InHandler() {
		return false
	}
	b.pushing = true
	return true
}

// Next returns some more events, and has fetched what they need. At the end it returns none.
func (b *Batch) Next() []BatchItem {
	items := b.items[b.next:min(b.next+FetchAhead, len(b.items))]
	if len(items) > 0 {
		keys := int(items[len(items)-1].keys)
		b.sum += fetchKeys(b.keys[b.fetched:keys])
		b.next, b.fetched = b.next+len(items), keys
	}
	return items
}

// Note takes the result of pushing an event. The function is not stored, or a caller's closure would be allocated.
func (b *Batch) Note(item BatchItem, err error, refused func(i int, err error)) {
	if err != nil {
		b.refuse(item, err, refused)
	}
}

func (b *Batch) refuse(item BatchItem, err error, refused func(i int, err error)) {
	if b.err == nil {
		b.err = err
	}
	if refused != nil {
		refused(int(item.place), err)
	}
}

// Err returns the first error of this push.
func (b *Batch) Err() error { return b.err }

// End empties the batch, and keeps its storage.
func (b *Batch) End() { *b = Batch{Ahead: Ahead{keys: b.keys[:0]}, items: b.items[:0]} }
