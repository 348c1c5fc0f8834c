package runtime

import (
	"reflect"
	"unsafe"
)

// Inbox is the slow way in for the events of one type, and where they wait out the lateness.
//
// It is not generic, since the Go compiler takes a tenth of a second over the methods of each
// instance, and a program may have hundreds of event types. Only the two functions that see an event
// know its type.
type Inbox struct {
	Kind uint32
	Type reflect.Type

	core  *Core
	offer func(e unsafe.Pointer, now int64)
	keep  func(e unsafe.Pointer)

	passing unsafe.Pointer // an event that need not wait
	held    pageTable
	size    uintptr
	free    []uint32
}

// StartInbox registers an inbox. The function offer takes an event through the queries, and keep, which
// is nil for events that refer to nothing, returns a copy that outlives the push.
//
//go:noinline
func StartInbox[E any](b *Inbox, c *Core, kind uint32, offer func(e *E, now int64), keep func(*E) E) {
	*b = Inbox{Kind: kind, Type: reflect.TypeFor[E](), offer: *(*func(unsafe.Pointer, int64))(unsafe.Pointer(&offer))}
	if keep != nil {
		b.keep = func(e unsafe.Pointer) { *(*E)(e) = keep((*E)(e)) }
	}
	b.start(c)
}

func (b *Inbox) start(c *Core) {
	b.core, b.size, b.passing = c, b.Type.Size(), reflect.New(b.Type).UnsafePointer()
	if c.Lateness > 0 {
		b.held.init(b.Type, 0, c.Reserve)
		b.free = make([]uint32, 0, c.Reserve)
	} else {
		b.held.item = b.Type // a snapshot may yet bring some
	}
	c.inboxes = append(c.inboxes, make([]*Inbox, max(int(b.Kind)+1-len(c.inboxes), 0))...)
	c.inboxes[b.Kind] = b
}

// Receive takes an event that is not Direct. It works on a copy, so that e does not escape to the heap.
func Receive[E any](b *Inbox, e *E, now int64, inRange bool) error {
	c := b.core
	if inRange && c.hasRoomFor(now) {
		c.accept(now)
	} else if err := c.Accept(now, inRange); err != nil {
		return err
	} else if !c.Reorders() {
		*(*E)(b.passing) = *e
		b.pass(now)
		return nil
	}
	id := b.Add()
	*(*E)(b.At(id)) = *e
	b.hold(id, now)
	return nil
}

func (b *Inbox) pass(now int64) {
	b.core.closeWindows(now)
	b.offer(b.passing, now)
	b.core.Leave()
}

func (b *Inbox) hold(id uint32, now int64) {
	if b.keep != nil {
		b.keep(b.At(id))
	}
	c := b.core
	if c.shards != nil && c.reorder.len == 0 && now <= c.Clock {
		c.shards.Forward(b, id, now)
	} else {
		c.reorder.push(Waiting{At: now, Kind: b.Kind, ID: id})
		c.release()
	}
	c.Leave()
}

// Add returns the id of a place for an event. It may still hold an old one.
func (b *Inbox) Add() (id uint32) {
	inline(func() {
		if last := len(b.free) - 1; last >= 0 {
			id, b.free = b.free[last], b.free[:last]
		} else {
			id = b.held.extend()
		}
	})
	return id
}

// At points to a held event.
func (b *Inbox) At(id uint32) unsafe.Pointer { return b.held.at(id, b.size) }

func (b *Inbox) release(id uint32, at int64) {
	inline(func() {
		b.offer(b.At(id), at)
		b.free = append(b.free, id)
	})
}
