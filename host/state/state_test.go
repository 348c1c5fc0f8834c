package state

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

const runs = "the matcher's snapshot"

func writeRuns(w io.Writer) error {
	_, err := io.WriteString(w, runs)
	return err
}

func TestDamageIsFoundBeforeTheSnapshotIsRead(t *testing.T) {
	var whole bytes.Buffer
	if err := (&State{Identity: "one"}).Encode(&whole, writeRuns); err != nil {
		t.Fatal(err)
	}
	for i := range whole.Len() {
		flipped := slices.Clone(whole.Bytes())
		flipped[i] ^= 1 << (i % 8)
		for _, damaged := range [][]byte{flipped, whole.Bytes()[:i]} {
			if _, _, err := Decode(io.NewSectionReader(bytes.NewReader(damaged), 0, int64(len(damaged)))); !errors.Is(err, ErrDamaged) {
				t.Fatalf("damage at byte %d gave %v", i, err)
			}
		}
	}
}

func TestASnapshotThatFailsMidwayLeavesTheLastCheckpoint(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state")
	file := At(path)
	save := func(identity string, snapshot func(io.Writer) error) error {
		return file.Save(func(w io.Writer) error { return (&State{Identity: identity}).Encode(w, snapshot) })
	}
	if err := save("one", writeRuns); err != nil {
		t.Fatal(err)
	}
	broken := errors.New("broken")
	if err := save("two", func(w io.Writer) error { return errors.Join(writeRuns(w), broken) }); !errors.Is(err, broken) {
		t.Errorf("saving gave %v", err)
	}
	if _, err := os.Stat(path + ".new"); err == nil {
		t.Error("the draft is left")
	}
	var got string
	err := file.Load(func(r *io.SectionReader) error {
		s, snapshot, err := Decode(r)
		if err != nil {
			return err
		}
		data, err := io.ReadAll(snapshot)
		got = s.Identity + ": " + string(data)
		return err
	})
	if err != nil || got != "one: "+runs {
		t.Errorf("loaded %q, %v", got, err)
	}
}
