//go:build long

package main

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

const (
	shopTypes = `package main

import "time"

type Cents int32

type Order struct {
	At    time.Time ` + "`json:\"at\"`" + `
	User  string    ` + "`json:\"user\"`" + `
	Price Cents     ` + "`json:\"price\"`" + `
}

const Free = 0

var weights = map[string]int{}

func init() { weights["ann"] = 2 }

func weight(user string) int { return weights[user] }

func main() { NewMatcher(Handlers{}, Options{}).SetLeast(1) }
`
	shopRules = `IMPORT "shop/internal/tax"
EVENT Order = Order
PARAM least int = 100
PATTERN Order(Price > Free AND tax.Gross(Price) * weight(User) > least) o
`
	shopTax   = "package tax\n\nfunc Gross(net int) int { return net * 2 }\n"
	shopInput = `{"at":"2026-03-01T12:00:00Z","user":"ann","price":30}` + "\n"
	shopMatch = `{"query":"Query","start":"2026-03-01T12:00:00Z","end":"2026-03-01T12:00:00Z","match":{"o":{"at":"2026-03-01T12:00:00Z","user":"ann","price":30}}}` + "\n"
)

func newShop(t *testing.T, goMod string) folder {
	return newFolder(t, "go.mod", "module shop\n\ngo 1.26.0\n"+goMod, "main.go", shopTypes, "rules.ceq", shopRules, "internal/tax/tax.go", shopTax, "in.jsonl", shopInput)
}

var useCheckout = "require github.com/cepgen/cepgen v0.0.0\nreplace github.com/cepgen/cepgen => " + strconv.Quote(absolute("../..")) + "\n"

func goOffline(f folder, args ...string) outcome {
	cmd := f.program("go", args...)
	cmd.Env = append(cmd.Env, "GOFLAGS=-mod=mod", "GOPROXY=off", "GONOSUMDB=*", "GOWORK=off")
	return f.finish(cmd)
}

func TestGoValuesCompileInEveryPlace(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/goshapes.txtar")
	if err != nil {
		t.Fatal(err)
	}
	f := newFolder(t, "go.mod", "module shop\n\ngo 1.26.0\n"+useCheckout)
	for _, file := range archive.Files {
		f.write(file.Name, string(file.Data))
	}
	f.cepgen("build", "r.ceq").exits(0)
	goOffline(f, "vet", ".").exits(0)
}

func TestRunLinksTheUsersGoCode(t *testing.T) {
	f := newShop(t, "")
	f.cepgen("run", "rules.ceq", "in.jsonl").exits(0).prints(shopMatch)
	f.cepgen("run", "rules.ceq", "in.jsonl", "--param", "least=120").exits(0).prints("")
	f.cepgen("run", "rules.ceq", "in.jsonl", "--param", "least=x").exits(2, "not a whole number")
	f.cepgen("run", "rules.ceq", "in.jsonl", "--param", "most=1").exits(2, "the parameters are least")

	f.write("internal/tax/tax.go", strings.Replace(shopTax, "* 2", "* 1", 1))
	f.cepgen("build", "rules.ceq", "--exe", "detect.exe").exits(0)
	f.finish(f.program(f.path("detect.exe"), "in.jsonl", "--param", "least=59")).exits(0).prints(shopMatch)
	f.cepgen("run", "rules.ceq", "in.jsonl").exits(0).prints("")

	f.write("load.go", "package main\n\nfunc load() { weights[\"bob\"] = 1 }\n")
	f.cepgen("run", "rules.ceq", "in.jsonl").exits(2, "load.go:3 sets weights")
}

func TestRunReportAndWhyShowAStructsOwnNumbers(t *testing.T) {
	const record = `{"At":"2026-03-01T12:00:00Z","ID":18446744073709551615,"Rate":0.1,"Name":"ann"}` + "\n"
	f := newFolder(t, "in.jsonl", record+record, "main.go", `package main

import "time"

type page string // a name that the report's own code must do without

type Hit struct {
	At   time.Time
	ID   uint64
	Rate *float32
	Name page
}
`, "rules.ceq", "EVENT Hit = Hit\nPATTERN Hit(Rate > 0) a ; Hit b BY ID WITHIN 1m RETURN b.ID, b.Name, a AS a")
	f.cepgen("run", "rules.ceq", "in.jsonl", "--report", "out.html").exits(0).mentions(`"match":{"ID":18446744073709551615,"Name":"ann",`)
	f.says("out.html", "ID 18446744073709551615 Name ann 2 events", "+0s Hit a ID 18446744073709551615 Name ann Rate 0.1")
	f.cepgen("run", "rules.ceq", "in.jsonl", "--why", "Query", "--key", "18446744073709551615").exits(0, "2 runs, 1 match", "ID = 18446744073709551615", `Rate = 0\.1\b`)
}

func TestATestFindsGoCodeInAWorkspace(t *testing.T) {
	f := newFolder(t, "go.work", "go 1.26.0\n\nuse (\n./shop\n./tax\n)\n",
		"shop/go.mod", "module shop\n\ngo 1.26.0\n", "shop/main.go", shopTypes,
		"tax/go.mod", "module example.com/tax/v2\n\ngo 1.26.0\n\nrequire example.com/rate v0.0.0\n\nreplace example.com/rate => ./rate\n",
		"tax/tax.go", "package tax\n\nimport \"example.com/rate\"\n\nfunc Gross(net int) int { return net * rate.Factor }\n",
		"tax/rate/go.mod", "module example.com/rate\n", "tax/rate/rate.go", "package rate\n\nconst Factor = 2\n",
		"rules/a.ceq", strings.Replace(shopRules, "shop/internal/tax", "example.com/tax/v2", 1),
		"rules/a.ceqtest", "== one\nrun: --package-dir ../shop\n-- input --\n"+shopInput+"-- matches --\n"+shopMatch)
	cmd := f.command("test", "rules")
	cmd.Env = append(cmd.Env, "GOWORK=", "GOFLAGS=", "GOPROXY=off")
	f.finish(cmd).exits(0).mentions("1 passed")
	f.cepgen("check", "rules/a.ceq", "--package-dir", "shpo").exits(2, "--package-dir: .*shpo")
}

func TestRunNeedsNoModuleForLooseFiles(t *testing.T) {
	f := newFolder(t, "main.go", shopTypes, "in.jsonl", shopInput, "rules.ceq", "IMPORT 'math'\nEVENT Order = Order\nPATTERN Order(math.Sqrt(weight(User)) > 1) o")
	f.cepgen("run", "rules.ceq", "in.jsonl").exits(0).prints(shopMatch)
}

func TestAChangedDeclarationDoesNotCompile(t *testing.T) {
	f := newShop(t, useCheckout)
	build := func() outcome { return goOffline(f, "build", "-o", os.DevNull, ".") }
	f.cepgen("build", "rules.ceq").exits(0)
	build().exits(0)
	for old, changed := range map[string]string{
		"Cents int32": "Cents float32", "Price Cents": "Price float64", `json:"user"`: `json:"name"`,
		"Free = 0": "Free = 1", "int { return weights[user] }": "float64 { return 1.5 }",
	} {
		f.write("main.go", strings.Replace(shopTypes, old, changed, 1))
		build().exits(1, "rules_ceq.go")
	}
	f.write("main.go", strings.Replace(shopTypes, "Cents int32", "Cents uint16", 1))
	f.cepgen("build", "rules.ceq", "--check").exits(1, "stale")
	f.cepgen("build", "rules.ceq").exits(0)
	build().exits(0)
}
