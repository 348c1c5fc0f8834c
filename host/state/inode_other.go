//go:build !unix

package state

import "io/fs"

// Inode returns the number that a file keeps when it is renamed, or 0 if there is none.
func Inode(fs.FileInfo) uint64 { return 0 }
