package wire

import "encoding/binary"

// AppendList appends a count, and then each item as appendItem does.
func AppendList[T any](b []byte, list []T, appendItem func([]byte, T) []byte) []byte {
	b = binary.AppendUvarint(b, uint64(len(list)))
	for _, item := range list {
		b = appendItem(b, item)
	}
	return b
}

// Count reads the number of a list's items. Each takes a byte or more, so damage cannot claim much memory.
func (f *Fields) Count() int {
	n := f.unsigned()
	if n > uint64(len(f.data)-f.at) {
		f.fail()
		return 0
	}
	return int(n)
}
