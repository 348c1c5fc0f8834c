package input_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/cepgen/cepgen/host/input"
	"github.com/cepgen/cepgen/internal/evtxtest"
	"github.com/cepgen/cepgen/runtime/scan"
)

// wrappedLog has 1,200 records, of which the 402nd is damaged.
func wrappedLog() []byte {
	var chunks [3]*evtxtest.Chunk
	for i := range 1200 {
		at := (i/400 + 1) % 3
		if i%400 == 0 {
			chunks[at] = evtxtest.NewChunk(uint64(i + 1))
		}
		chunks[at].Add(evtxtest.Logon(1, time.Unix(0, 0), fmt.Sprint(i+1)))
	}
	file := evtxtest.File(3, chunks[:]...)
	file[evtxtest.HeaderSize+2*evtxtest.ChunkSize+chunks[2].Offsets[1]] = 0
	return file
}

// numberedLines gives each line's number with its user, or with "bad".
func numberedLines(in *input.Input) (lines []string, err error) {
	for b := new(input.Block); ; {
		err := in.NextBlock(b)
		if bad, ok := errors.AsType[*scan.Error](err); ok {
			lines = append(lines, fmt.Sprint(bad.Line, " bad"))
		} else if err != nil {
			return lines, err
		}
		for i, line := range slices.Collect(bytes.Lines(b.Data)) {
			_, user, _ := strings.Cut(string(line), `"User":`)
			lines = append(lines, fmt.Sprint(b.At.Line+i, " ", strings.Trim(user, "\"}\n")))
		}
	}
}

func TestEventLog(t *testing.T) {
	temporary, file := t.TempDir(), wrappedLog()
	path := filepath.Join(t.TempDir(), "log")
	if err := os.WriteFile(path, file, 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("TMPDIR", temporary)
	var want []string
	add := func(user string) { want = append(want, fmt.Sprint(len(want)+1, " ", user)) }
	for i := 1; i <= 1200; i++ {
		if i == 401 || i == 402 { // the chunk's checksum, and the record
			add("bad")
		}
		if i != 402 {
			add(fmt.Sprint(i))
		}
	}
	packed := gzipped(string(file))
	from := func(r io.Reader) (*input.Input, error) { return input.New("log", r, input.Options{Lines: true}) }
	whole, err := from(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	text, _ := io.ReadAll(whole)
	lines := slices.Collect(bytes.Lines(text))
	for name, open := range map[string]func() (*input.Input, error){
		"file":    func() (*input.Input, error) { return input.Open(path, input.Options{}) },
		"gzipped": func() (*input.Input, error) { return from(strings.NewReader(packed)) },
		"pipe": func() (*input.Input, error) {
			return from(io.MultiReader(iotest.OneByteReader(bytes.NewReader(file[:20])), bytes.NewReader(file[20:])))
		},
	} {
		for _, line := range []int{1, 403, 900} {
			in, err := open()
			if err == nil {
				err = in.SkipTo(scan.Position{Line: line, Offset: int64(len(bytes.Join(lines[:line-1], nil)))}, nil)
			}
			if err != nil {
				t.Fatal(err)
			}
			if got, err := numberedLines(in); err != io.EOF || !slices.Equal(got, want[line-1:]) || in.Verbatim() || len(in.Notes()) > 0 {
				t.Errorf("%s from line %d: got %q, %v", name, line, got, err)
			}
			in.Close()
		}
	}

	in, err := from(strings.NewReader(packed[:len(packed)-4]))
	if err != nil {
		t.Fatal(err)
	}
	if got, err := numberedLines(in); !slices.Equal(got, want) || !strings.Contains(err.Error(), "gzip") {
		t.Errorf("a gzipped log that is cut short: got %d lines, %v", len(got), err)
	}
	if in, err = from(bytes.NewReader(file)); err != nil {
		t.Fatal(err)
	}
	if err := in.SkipTo(scan.Position{Line: 3, Offset: 1}, nil); err == nil {
		t.Error("reading went on from a place in other records")
	}
	in.Close()
	if left, _ := os.ReadDir(temporary); len(left) > 0 {
		t.Errorf("%v was left behind", left)
	}
	for want, o := range map[string]input.Options{"cannot be followed": {Live: true}, "cannot be read as xml": {Format: scan.FormatXML}} {
		if _, err := input.Open(path, o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
