//go:build long

package main

import (
	"os"
	"strings"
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

func TestRichTypesCompileInEveryPlace(t *testing.T) {
	f := newRichShop(t, "richshapes.txtar")
	warnings := []string{
		`cannot copy or store Rich\.Any\['k'\], of the type any`, "raw bytes in one event and a string in another",
		`cannot copy or store Flawed\.Done`, `cannot copy or store Flawed\.Hook`, `cannot copy or store Flawed\.Extra`, `cannot store Flawed\.Wave`,
		`cannot copy Flawed\.Chain\.Next`, `cannot copy Flawed\.Price\.currency`, `cannot copy Flawed\.Foreign\.log`, `cannot copy or store hookOf\(\.\.\.\)\.F`,
	}
	if got := f.cepgen("build", "r.ceq").exits(0, warnings...); strings.Count(got.stderr, "warning:") != len(warnings) {
		got.fail("want %d warnings", len(warnings))
	}
	goOffline(f, "vet", ".").exits(0)

	f.cepgen("check", "bad.ceq").exits(2,
		"is a list, so it cannot be the event's time",
		`(?s)pb.Status has nothing named "paid".*did you mean STATUS_PAID`, `(?s)method has nothing named "cart".*did you mean card`,
		`(?s)P has no field usr_id.*did you mean user_id`, `m\[k\] IS NOT NULL`, `(?s)a list cannot hold.*sku, cents`,
		"a key of this map needs a string", "count from 1", `a map, a slice or an array is needed here, but this has the type pb.Card`,
		`has no field cost`, `the method Reset is a func\(\)`, `Tags\[1\] has no field size`, "this is a list, where one value is needed",
		`"me" is not the 16 bytes of a uuid.UUID`, "name a method that gives a number", "has no item 3", "cannot hold 256",
		"the method Add is a func", "only a method that takes no arguments")
}

func TestRichTypesGoThroughEveryCommand(t *testing.T) {
	f := newRichShop(t, "richrun.txtar")
	want := f.read("matches.jsonl")
	f.cepgen("explain", "r.ceq").exits(0).mentions("Status = 'STATUS_PAID'", "from 2 on matching is sharded by key", "Invoice from the agents: by bytes(ID)")
	f.cepgen("run", "r.ceq", "first.jsonl", "second.jsonl", "--workers", "4").exits(0).prints(want)
	f.cepgen("run", "r.ceq", "first.jsonl", "--state", "state").exits(0).prints("")
	f.cepgen("run", "r.ceq", "second.csv", "--state", "state").exits(0).prints(want)
	f.cepgen("run", "r.ceq", "first.jsonl", "second.jsonl", "--cluster", "2").exits(0).printsInAnyOrder(want)

	const id = "6ba7b810-9dad-11d1-80b4-00c04fd430c8"
	f.cepgen("run", "r.ceq", "first.jsonl", "second.jsonl", "--why", "Raised", "--key", id).
		exits(0, "2 runs, 1 match", "ID = "+id, "Serial = 12345678901234567890123", `"with":\{"userId":"<ann>"`)

	f.write("pb/refunds.ceqtest", `== a message of the queries' own package, whose field type names no event
-- input --
{"type":"full","at":"2026-03-01T12:00:00Z"}
{"type":"part","at":"2026-03-01T12:00:01Z"}
-- matches --
{"query":"Query","match":{"r":{"type":"full","at":"2026-03-01T12:00:00Z"}}}
`)
	f.cepgen("test", "pb").exits(0).mentions("1 passed")
}
