//go:build long

package main

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/tools/txtar"
)

func TestCookbook(t *testing.T) {
	cookbook := absolute("../../examples/cookbook")
	f := newFolder(t)
	f.cepgen("fmt", "--check", cookbook).exits(0)
	rules, _ := filepath.Glob(filepath.Join(cookbook, "*", "rules.ceq"))
	if len(rules) == 0 {
		t.Fatal("the cookbook has no rules")
	}
	for _, path := range rules {
		f.cepgen("check", path).exits(0, "^$")
	}
	if o := f.cepgen(append([]string{"test"}, rules...)...); o.status != 0 || strings.Contains(o.stdout, "passed over") {
		o.fail("%s", o.stdout)
	}
}

var (
	suggestedCommand = regexp.MustCompile(`(?m)^--   cepgen (.*)`)
	recordCount      = regexp.MustCompile(`(?m)^-- (\d+) records? in the sample`)
)

// checkDraft runs the command that a draft suggests. Each record that the draft counts must be an event.
func checkDraft(f folder, sample string) {
	f.Helper()
	draft := f.cepgen("init", sample).exits(0).stdout
	command := suggestedCommand.FindStringSubmatch(draft)
	if command == nil {
		f.Fatalf("the draft suggests no command:\n%s", draft)
	}
	records := 0
	for _, m := range recordCount.FindAllStringSubmatch(draft, -1) {
		n, _ := strconv.Atoi(m[1])
		records += n
	}
	f.write("rules.ceq", draft)
	args, _ := shellquote.Split(command[1])
	o := f.cepgen(args...).exits(0, `(?m)^`+strconv.Itoa(records)+` events?, [1-9]\d* match(es)?, 0 bad, 0 late`)
	if strings.Contains(o.stderr, "warning") {
		o.fail("the draft has warnings")
	}
}

func TestDraftsReadTheirSamples(t *testing.T) {
	archive, err := txtar.ParseFile("../../internal/draft/testdata/samples.txtar")
	if err != nil {
		t.Fatal(err)
	}
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte("Zeit\tGröße\r\n2026-03-01 09:00\t1.5\r\n2026-03-01 09:01\t2\r\n"))
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	if _, err := w.Write(wide); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	for _, file := range append(archive.Files, txtar.File{Name: "wide.txt.gz", Data: packed.Bytes()}) {
		t.Run(file.Name, func(t *testing.T) {
			t.Parallel()
			checkDraft(newFolder(t, file.Name, string(file.Data)), file.Name)
		})
	}
}

func TestDraftsReadPublicData(t *testing.T) {
	dir := os.Getenv("CEPGEN_DATA")
	if dir == "" {
		t.Skip("CEPGEN_DATA names no folder of public data")
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if !entry.IsDir() && filepath.Ext(entry.Name()) != ".md" {
			t.Run(entry.Name(), func(t *testing.T) {
				t.Parallel()
				checkDraft(newFolder(t), absolute(filepath.Join(dir, entry.Name())))
			})
		}
	}
}
