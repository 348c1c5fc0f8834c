package input_test

import (
	"archive/tar"
	"bytes"
	"io"
	"regexp"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/cepgen/cepgen/host/input"
	"github.com/cepgen/cepgen/runtime/scan"
)

// byLine gives one line at each read, as a pipe may, and then fails the test.
func byLine(t *testing.T, text string) io.Reader {
	var parts []io.Reader
	for line := range strings.Lines(text) {
		parts = append(parts, strings.NewReader(line))
	}
	return io.MultiReader(append(parts, silence{t})...)
}

func TestABannerDoesNotSettleTheFormat(t *testing.T) {
	both := input.Options{Fields: fields, Lines: true, FitsLine: regexp.MustCompile(`^\d+ denied`).Match}
	for _, banner := range []string{"nohup: ignoring input\n", "[main] starting, please wait\n\n", strings.Repeat(" * loading\n", 90)} {
		for _, c := range []struct {
			rest string
			o    input.Options
			want scan.Format
		}{
			{`{"ts":1}` + "\n", input.Options{Fields: fields}, scan.FormatJSONLines},
			{banner + banner + `{ "ts": 1 }` + "\n", input.Options{Fields: fields}, scan.FormatJSONLines},
			{"ts,user\n", input.Options{Fields: fields}, scan.FormatCSV},
			{`{"ts":1}` + "\n", both, scan.FormatJSONLines},
			{"1 denied\n", both, scan.FormatLines},
		} {
			piped, pipeErr := input.New("pipe", byLine(t, banner+c.rest), c.o)
			saved, fileErr := open(t, banner+c.rest, c.o)
			if pipeErr != nil || fileErr != nil {
				t.Errorf("%.30q after %.30q: %v, and %v", c.rest, banner, pipeErr, fileErr)
			} else if piped.Config.Format != c.want || saved.Config.Format != c.want {
				t.Errorf("%.30q after %.30q: got %v and %v", c.rest, banner, piped.Config.Format, saved.Config.Format)
			}
		}
	}
}

func TestALogThatNamesFieldsIsNoTable(t *testing.T) {
	for text, want := range map[string]scan.Format{
		"09:00:00 ok\n09:00:01 select id, user, ts, x from t\n":     scan.FormatLines,
		"09:00:01 select id, user, ts, x from t\n":                  scan.FormatLines,
		"09:00:00 select\n  user, ts\n09:00:01 ok\n09:00:02 ok\n":   scan.FormatLines,
		"INFO select id, user, ts, x from t\nINFO ok\nINFO again\n": scan.FormatLines,
		"ts,user\n":                              scan.FormatCSV,
		"ts,user,other\n1,ann\n":                 scan.FormatCSV,
		"Saved at 09:00\nts,user,a,b\n1,ann,,\n": scan.FormatCSV,
	} {
		if in, err := open(t, text, input.Options{Fields: fields, Lines: true}); err != nil {
			t.Errorf("%q: %v", text, err)
		} else if in.Config.Format != want {
			t.Errorf("%q: got %v", text, in.Config.Format)
		}
	}
}

func TestATarArchiveIsRefused(t *testing.T) {
	for _, format := range []tar.Format{tar.FormatGNU, tar.FormatPAX, tar.FormatUSTAR} {
		var archive bytes.Buffer
		w := tar.NewWriter(&archive)
		w.WriteHeader(&tar.Header{Name: "a.log", Size: int64(len(cleanTable)), Format: format})
		io.WriteString(w, cleanTable)
		w.Close()
		for _, text := range []string{archive.String(), gzipped(archive.String())} {
			if _, err := open(t, text, input.Options{Lines: true}); err == nil || !strings.Contains(err.Error(), "tar archive") {
				t.Errorf("%v: got %v", format, err)
			}
		}
	}
	if _, err := open(t, strings.Repeat("m", 257)+"ustard\n", input.Options{Lines: true}); err != nil {
		t.Error(err)
	}
}

func TestNULBytesBeforeALineArePassedOver(t *testing.T) {
	hole := strings.Repeat("\x00", 3000)
	for text, want := range map[string]string{
		hole + "first\n":                  "first\n",
		"first\n\x00second\n" + hole:      "first\nsecond\n",
		"padded\x00\x00,name\n":           "padded\x00\x00,name\n",
		"first\ncut" + hole + "and on\n":  "first\ncut" + hole[:127] + "\nand on\n",
		strings.Repeat(hole, 9) + "one\n": "one\n",
	} {
		for _, r := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text))} {
			in, err := input.New("log", r, input.Options{Lines: true, Limits: scan.Limits{MaxRecord: 1000}})
			if err != nil {
				t.Fatal(err)
			}
			if got, _ := io.ReadAll(in); string(got) != want || in.Verbatim() != (text == want) {
				t.Errorf("%.30q: got %.60q, verbatim: %v", text, got, in.Verbatim())
			}
		}
	}
	if in, err := open(t, hole+`{"ts":1}`+"\n", input.Options{Fields: fields}); err != nil || in.Config.Format != scan.FormatJSONLines {
		t.Errorf("JSON after a hole was not recognised: %v", err)
	}
}

func TestAGzipMemberIsReadBeforeTheNextComes(t *testing.T) {
	const record = `{"ts":1}` + "\n"
	in, err := input.New("live", io.MultiReader(strings.NewReader(gzipped(record)), silence{t}), input.Options{Fields: fields})
	if err != nil {
		t.Fatal(err)
	}
	if b := new(input.Block); in.NextBlock(b) != nil || string(b.Data) != record {
		t.Errorf("got %q", b.Data)
	}
}
