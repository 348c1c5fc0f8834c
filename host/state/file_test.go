package state

import (
	"io/fs"
	"syscall"
	"testing"
)

func TestAFolderThatCannotBeSyncedIsNoError(t *testing.T) {
	for errno, fatal := range map[syscall.Errno]bool{syscall.EINVAL: false, syscall.ENOTSUP: false, syscall.EIO: true} {
		if err := syncFolder(func() error { return &fs.PathError{Op: "sync", Err: errno} }); (err != nil) != fatal {
			t.Errorf("%v: %v", errno, err)
		}
	}
}
