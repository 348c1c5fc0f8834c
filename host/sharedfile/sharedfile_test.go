package sharedfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func TestAnOpenFileCanBeRenamed(t *testing.T) {
	for _, open := range []func(string, int, fs.FileMode) (*os.File, error){OpenFile, openInFolder} {
		path := filepath.Join(t.TempDir(), "out")
		file, err := open(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
		if err != nil {
			t.Fatal(err)
		}
		renamed := os.Rename(path, path+".1")
		_, written := file.WriteString("a")
		text, read := os.ReadFile(path + ".1")
		if err := errors.Join(renamed, written, read, file.Close()); err != nil || string(text) != "a" {
			t.Errorf("got %q, %v", text, err)
		}
	}
}
