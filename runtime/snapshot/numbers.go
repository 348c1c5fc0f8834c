package snapshot

// numbers maps ids that are mostly dense to numbers, which start as 0. It takes a tenth of the memory
// of a map, and leaves no garbage as it grows.
type numbers struct{ pages []*[numbersPage]uint32 }

const numbersPage = 256

func (n *numbers) get(id uint32) uint32 {
	if page := int(id / numbersPage); page < len(n.pages) && n.pages[page] != nil {
		return n.pages[page][id%numbersPage]
	}
	return 0
}

func (n *numbers) set(id, number uint32) {
	page := int(id / numbersPage)
	for page >= len(n.pages) {
		n.pages = append(n.pages, nil)
	}
	if n.pages[page] == nil {
		n.pages[page] = new([numbersPage]uint32)
	}
	n.pages[page][id%numbersPage] = number
}
