//go:build long

package main

import (
	"testing"

	"golang.org/x/tools/txtar"
)

func TestStreamStatements(t *testing.T) {
	t.Parallel()
	archive, err := txtar.ParseFile("testdata/streams.txtar")
	if err != nil {
		t.Fatal(err)
	}
	f := newFolder(t)
	for _, file := range archive.Files {
		f.write(file.Name, string(file.Data))
	}
	f.cepgen("run", "until.ceq", "across-events.ceq", "any-order.ceq").exits(0).prints(f.read("want"))
}
