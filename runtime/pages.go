package runtime

import "unsafe"

const (
	pageBits = 8 // so that one instruction takes an item's place in its page from its id
	pageSize = 1 << pageBits

	pointerSize = unsafe.Sizeof(uintptr(0))
)

// pages is an array that grows without moving, so pointers into it stay valid and growth never
// stalls. Items are named by 32-bit ids, which the garbage collector need not follow.
type pages[T any] struct {
	table unsafe.Pointer // the array of list
	list  []*[pageSize]T
	used  uint32
}

// at skips the checks on its index and pointers, which would double its cost. Ids come only from extend.
func (p *pages[T]) at(id uint32) *T {
	return (*T)(unsafe.Add(*(*unsafe.Pointer)(unsafe.Add(p.table, uintptr(id>>pageBits)*pointerSize)), uintptr(uint8(id))*unsafe.Sizeof(*new(T))))
}

// extend returns an id that has never been used.
func (p *pages[T]) extend() uint32 {
	if int(p.used>>pageBits) == len(p.list) {
		p.setList(append(p.list, new([pageSize]T)))
	}
	p.used++
	return p.used - 1
}

// init sets aside the first ids, 0 among them, and makes room for reserve more.
func (p *pages[T]) init(special, reserve int) {
	block := make([][pageSize]T, (special+reserve+pageSize-1)/pageSize)
	list := make([]*[pageSize]T, len(block))
	for i := range block {
		list[i] = &block[i]
	}
	p.setList(list)
	p.used = uint32(special)
}

func (p *pages[T]) setList(list []*[pageSize]T) {
	p.list, p.table = list, unsafe.Pointer(unsafe.SliceData(list))
}

// Pool recycles values of one type. Its zero value works.
type Pool[T any] struct {
	items pages[pooled[T]]
	free  uint32 // one more than the first free id
}

type pooled[T any] struct {
	value T
	next  uint32
}

// Reserve makes room for n values. It is for a pool that has not been used.
func (p *Pool[T]) Reserve(n int) { p.items.init(0, n) }

// Get returns a zero value and its id.
func (p *Pool[T]) Get() (uint32, *T) {
	if p.free == 0 {
		p.free = p.items.extend() + 1
	}
	id := p.free - 1
	item := p.items.at(id)
	p.free = item.next
	return id, &item.value
}

// At returns the value with this id.
func (p *Pool[T]) At(id uint32) *T { return &p.items.at(id).value }

// Put recycles a value.
func (p *Pool[T]) Put(id uint32) {
	*p.items.at(id) = pooled[T]{next: p.free}
	p.free = id + 1
}
