//go:build unix

package state

import (
	"io/fs"
	"syscall"
)

// Inode returns the number that a file keeps when it is renamed, or 0 if there is none.
func Inode(info fs.FileInfo) uint64 {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return uint64(stat.Ino)
	}
	return 0
}
