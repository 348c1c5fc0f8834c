package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

func TestCheckedInCodeIsFresh(t *testing.T) {
	for _, name := range checkedIn {
		files, err := generate(name)
		if err != nil {
			t.Fatal(err)
		}
		for path, want := range files {
			if got, err := os.ReadFile(filepath.Join("generated", path)); err != nil || !bytes.Equal(got, want) {
				t.Errorf("generated/%s is stale: run go generate ./bench", path)
			}
		}
	}
}
