package state

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"time"
)

// Store keeps the latest checkpoint.
type Store interface {
	// Load hands the checkpoint to read, unless there is none yet.
	Load(read func(*io.SectionReader) error) error
	// Save replaces the checkpoint with what write writes, whole and for good, or fails and leaves it.
	Save(write func(io.Writer) error) error
}

// File is a Store that one process at a time can have locked.
type File struct{ path string }

// lockPatience lets a process that was just killed finish dying.
const lockPatience = time.Second

// ErrLocked is the error of Lock that can pass.
var ErrLocked = errors.New("another process is using it")

// At returns a state file, which need not exist.
func At(path string) *File {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return &File{path}
}

// lockPath is that of a file of its own, since each checkpoint is a new file.
func (f *File) lockPath() string { return f.path + ".lock" }

// Lock claims the file, until the result is closed by all processes that have it.
func (f *File) Lock() (*os.File, error) {
	if info, err := os.Stat(f.path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	lock, err := os.OpenFile(f.lockPath(), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	for start := time.Now(); ; time.Sleep(lockPatience / 50) {
		if err = tryLock(lock); err == nil {
			return lock, nil
		} else if err != ErrLocked || time.Since(start) > lockPatience {
			lock.Close()
			return nil, err
		}
	}
}

// SetChanging notes whether a change of rules has been asked for that the checkpoint may not have met yet. The note
// is the length of the lock file, which takes no time to change.
func (f *File) SetChanging(changing bool) {
	var size int64
	if changing {
		size = 1
	}
	_ = os.Truncate(f.lockPath(), size) // at worst a restart asks for --carry-over
}

// Changing reads that note.
func (f *File) Changing() bool {
	info, err := os.Stat(f.lockPath())
	return err == nil && info.Size() > 0
}

func (f *File) Load(read func(*io.SectionReader) error) error {
	file, err := os.Open(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	return read(io.NewSectionReader(file, 0, info.Size()))
}

func (f *File) Save(write func(io.Writer) error) error {
	draft := f.path + ".new"
	file, err := os.OpenFile(draft, os.O_CREATE|os.O_WRONLY|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	if err = cmp.Or(write(file), file.Sync(), file.Close()); err == nil {
		err = os.Rename(draft, f.path)
	}
	if err != nil {
		os.Remove(draft)
		return err
	}
	return SyncFolder(f.path)
}

// SyncFolder makes the name of a new file survive a power cut.
func SyncFolder(path string) error {
	if runtime.GOOS == "windows" { // it cannot sync a folder
		return nil
	}
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer folder.Close()
	return syncFolder(folder.Sync)
}

// syncFolder does without a sync where the file system has none for folders, as some network ones.
func syncFolder(sync func() error) error {
	if err := sync(); err != nil && !errors.Is(err, errors.ErrUnsupported) && !errors.Is(err, syscall.EINVAL) {
		return fmt.Errorf("syncing its folder: %w", err)
	}
	return nil
}
