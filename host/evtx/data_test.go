package evtx_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var (
	guid     = regexp.MustCompile(`^\{[0-9a-f-]{36}\}$`)
	fineTime = regexp.MustCompile(`^(\d{4}-\d\d-\d\dT[\d:]{8}\.\d{6})\dZ$`)
)

// asDumped undoes what evtx_dump spells otherwise than Windows.
func asDumped(text string) string {
	if guid.MatchString(text) {
		return strings.ToUpper(strings.Trim(text, "{}"))
	}
	return fineTime.ReplaceAllString(strings.TrimSpace(text), "${1}Z")
}

// documents decodes a sequence of them. Their shapes are not known.
func documents(t *testing.T, text []byte) (all []any) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	for decoder.UseNumber(); decoder.More(); {
		all = append(all, nil)
		if err := decoder.Decode(&all[len(all)-1]); err != nil {
			t.Fatalf("%v in %s", err, text)
		}
	}
	return all
}

// Each of SigmaHQ's samples comes with what evtx_dump makes of it.
func TestRealLogs(t *testing.T) {
	dir := os.Getenv("CEPGEN_DATA")
	if dir == "" {
		t.Skip("CEPGEN_DATA does not name the folder of real data")
	}
	packed, err := os.ReadFile(filepath.Join(dir, "sigma", "regression.tar.gz"))
	if err != nil {
		t.Fatal(err)
	}
	unpacked, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		t.Fatal(err)
	}
	files, archive := map[string][]byte{}, tar.NewReader(unpacked)
	for header, err := archive.Next(); err != io.EOF; header, err = archive.Next() {
		if err == nil {
			files[header.Name], err = io.ReadAll(archive)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	logs := 0
	for name, file := range files {
		if stem, isLog := strings.CutSuffix(name, ".evtx"); isLog {
			logs++
			got := documents(t, []byte(strings.Join(readAll(t, file), "\n")))
			if diff := cmp.Diff(documents(t, files[stem+".json"]), got, cmp.Comparer(func(a, b string) bool { return asDumped(a) == asDumped(b) })); diff != "" {
				t.Errorf("%s: %s", name, diff)
			}
		}
	}
	if logs == 0 {
		t.Error("the archive has no logs")
	}
}
