//go:build long

package main

import (
	"os"
	"testing"
)

const numberInput = `{"ts":"2026-03-01T12:00:00Z"}` + "\n"

// runWith runs rules.ceq in the user's own Go settings, and the given ones.
func runWith(f folder, env ...string) outcome {
	cmd := f.command("run", "rules.ceq", "in.jsonl")
	cmd.Env = append(append(cmd.Env, "GOFLAGS=", "GOWORK=off", "GOPROXY=off"), env...)
	return f.finish(cmd)
}

func TestRunCompilesWhatTheUsersGoDoes(t *testing.T) {
	// Before Go 1.22 the closures share one variable.
	const loop = `() int {
	var fs []func() int
	for i := 0; i < 3; i++ {
		fs = append(fs, func() int { return i })
	}
	return fs[0]()
}
`
	f := newFolder(t, "go.mod", "module shop\n\ngo 1.21\n", "in.jsonl", numberInput,
		"main.go", "package main\n\nvar stamp = \"none\"\n\nfunc stamped() string { return stamp }\n\nfunc ownLoop"+loop,
		"internal/tax/loop.go", "package tax\n\nfunc Loop"+loop,
		"internal/tax/prod.go", "//go:build prod\n\npackage tax\n\nfunc Rate() int { return 19 }\n",
		"internal/tax/dev.go", "//go:build !prod\n\npackage tax\n\nfunc Rate() int { return 0 }\n",
		"rules.ceq", "IMPORT 'shop/internal/tax'\nEVENT E { ts time }\nPATTERN E e RETURN ownLoop() AS own, tax.Loop() AS imported, tax.Rate() AS rate, stamped() AS stamp")
	runWith(f, "GOFLAGS=-tags=prod").exits(0).mentions(`{"own":3,"imported":3,"rate":19,"stamp":"none"}`)
	runWith(f, "GOFLAGS=-tags=prod -ldflags=-X=main.stamp=v7").exits(0).mentions(`"stamp":"v7"`)
	f.write("go.mod", "module shop\n\ngo 1.22\n")
	runWith(f).exits(0).mentions(`{"own":0,"imported":0,"rate":0,"stamp":"none"}`)
}

func TestRunTakesLibrariesFromTheVendorFolder(t *testing.T) {
	f := newFolder(t, "in.jsonl", numberInput,
		"go.mod", "module shop\n\ngo 1.26.0\n\nrequire (\nexample.com/tax/v2 v2.3.0\nexample.com/tax/v2/rate v1.0.0\n)\n",
		"main.go", "package main\n\nimport _ \"example.com/tax/v2\"\n\nfunc main() {}\n",
		"vendor/modules.txt", "# example.com/tax/v2 v2.3.0\n## explicit; go 1.22\nexample.com/tax/v2\n# example.com/tax/v2/rate v1.0.0\n## explicit\nexample.com/tax/v2/rate\n",
		"vendor/example.com/tax/v2/tax.go", "package tax\n\nimport \"example.com/tax/v2/rate\"\n\nfunc Gross(net int) int { return min(net*rate.Factor, 99) }\n",
		"vendor/example.com/tax/v2/rate/rate.go", "package rate\n\nconst Factor = 2\n",
		"rules.ceq", "IMPORT 'example.com/tax/v2'\nEVENT E { ts time }\nPATTERN E e RETURN tax.Gross(21) AS gross")
	runWith(f).exits(0).mentions(`{"gross":42}`)
	if _, err := os.Stat(f.path("vendor/example.com/tax/v2/go.mod")); err == nil {
		t.Error("run wrote into the vendor folder")
	}
}
