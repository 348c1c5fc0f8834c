//go:build long

package main

import (
	"os"
	"testing"

	"golang.org/x/tools/txtar"
)

// newRichShop makes a module that has the messages of the package pay as shop/pb, and the files of an archive.
func newRichShop(t *testing.T, name string) folder {
	archive, err := txtar.ParseFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	f := newFolder(t, "go.mod", "module shop\n\ngo 1.26.0\n"+useCheckout)
	for _, file := range archive.Files {
		f.write(file.Name, string(file.Data))
	}
	const pb = "internal/compiler/gopkg/internal/pay/pb/"
	for to, from := range map[string]string{"go.sum": "go.sum", "pb/pay.pb.go": pb + "pay.pb.go", "pb/sealed.pb.go": pb + "sealed.pb.go"} {
		text, err := os.ReadFile("../../" + from)
		if err != nil {
			t.Fatal(err)
		}
		f.write(to, string(text))
	}
	goOffline(f, "list", "./...").exits(0) // which completes go.mod
	return f
}
