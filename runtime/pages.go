package runtime

import (
	"reflect"
	"unsafe"
)

const (
	pageBits      = 8 // so that one instruction takes an item's place in its page from its id
	pageSize      = 1 << pageBits
	firstPageSize = 16

	pointerSize = unsafe.Sizeof(uintptr(0))
)

// pages is an array that grows without moving, so pointers into it stay valid and growth never
// stalls. Items are named by 32-bit ids, which the garbage collector need not follow.
//
// A matcher may have thousands of these with a few items each. So unless room is reserved, the first
// pages are short, each twice the one before, and the ids that they lack are never given out.
type pages[T any] struct{ ids pageTable }

// pageTable is the part of pages that the Go compiler need not make again for each type.
type pageTable struct {
	table     unsafe.Pointer   // the array of list
	list      []unsafe.Pointer // the first item of each page
	next, end uint32           // the ids that are left in the pages so far
	used      uint32           // how many have been given out
	item      reflect.Type
}

// at skips the checks on its index and pointers, which would double its cost. Ids come only from extend.
func (p *pages[T]) at(id uint32) *T {
	return (*T)(unsafe.Add(*(*unsafe.Pointer)(unsafe.Add(p.ids.table, uintptr(id>>pageBits)*pointerSize)), uintptr(uint8(id))*unsafe.Sizeof(*new(T))))
}

// init sets aside the first ids, 0 among them, and makes room for reserve more.
func (p *pages[T]) init(special, reserve int) { p.ids.init(reflect.TypeFor[T](), special, reserve) }

//go:noinline
func (p *pageTable) init(item reflect.Type, special, reserve int) {
	*p = pageTable{item: item}
	if items := special + reserve; items <= firstPageSize && reserve <= 1 {
		p.addPages(firstPageSize)
	} else {
		p.addPages((items + pageSize - 1) &^ (pageSize - 1))
	}
	p.next, p.used = uint32(special), uint32(special)
}

// extend returns an id that has never been used.
//
//go:noinline
func (p *pageTable) extend() uint32 {
	if p.next == p.end {
		p.addPages(min(pageSize, int(p.used)+firstPageSize))
	}
	p.next++
	p.used++
	return p.next - 1
}

func (p *pageTable) addPages(items int) {
	block := reflect.MakeSlice(reflect.SliceOf(p.item), items, items).UnsafePointer()
	p.next = uint32(len(p.list) << pageBits)
	p.end = p.next + uint32(items)
	for i := 0; i < items; i += pageSize {
		p.list = append(p.list, unsafe.Add(block, uintptr(i)*p.item.Size()))
	}
	p.table = unsafe.Pointer(unsafe.SliceData(p.list))
}

func (p *pageTable) at(id uint32, size uintptr) unsafe.Pointer {
	return unsafe.Add(p.list[id>>pageBits], uintptr(uint8(id))*size)
}
