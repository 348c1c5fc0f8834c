package main

import (
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"
)

func TestFmt(t *testing.T) {
	const untidy, tidy, broken = "event A{ts time} # a\n", "EVENT A { ts time } # a\n", "event A{ts time\npattern"
	f := newFolder(t, "a.ceq", untidy, "sub/b.ceq", tidy, "sub/.hidden/c.ceq", untidy, "bad/d.ceq", broken, "none/e.txt", untidy)
	f.cepgen("fmt", "a.ceq").exits(0).prints(tidy)
	piped := f.command("fmt")
	piped.Stdin = strings.NewReader(untidy)
	f.finish(piped).exits(0).prints(tidy)
	f.cepgen("fmt", "--check", "sub").exits(0).prints("")
	f.cepgen("fmt", "--check", "a.ceq", "sub/...").exits(1).prints("a.ceq\n")
	f.cepgen("fmt", "--diff", "a.ceq").exits(1).mentions("-"+untidy, "+"+tidy)
	f.cepgen("fmt", "--check", "none").exits(2, "no .ceq files")
	f.cepgen("fmt", "-w").exits(2, "needs a file")
	f.cepgen("fmt", "-w", "--check", "a.ceq").exits(2)
	if err := os.Chmod(f.path("a.ceq"), 0o660); err != nil || f.read("a.ceq") != untidy {
		t.Fatalf("a.ceq was changed too soon, or: %v", err)
	}
	f.cepgen("fmt", "-w", "bad", ".").exits(2, `d\.ceq:\d+:\d+: error`).prints("")
	if f.read("a.ceq") != tidy || f.read("bad/d.ceq") != broken || f.read("sub/.hidden/c.ceq") != untidy {
		t.Error("fmt -w did not rewrite just a.ceq")
	}
	if info, err := os.Stat(f.path("a.ceq")); err != nil || info.Mode().Perm() != 0o660 && runtime.GOOS != "windows" {
		t.Errorf("a.ceq lost its permissions: %v, %v", info, err)
	}
}

func TestInit(t *testing.T) {
	f := newFolder(t, "my data.csv", "ts:n\n2:1\n1:2\n")
	f.cepgen("init", "my data.csv", "--delimiter", ":", "-o", "new.ceq").exits(0, "cepgen run new.ceq 'my data.csv' --delimiter : --sort").prints("")
	f.cepgen("check", "new.ceq").exits(0, "^$")
	f.cepgen("init", "my data.csv", "--delimiter", ":", "-o", "new.ceq").exits(2, "already there")
	f.cepgen("init").exits(2, "name one sample")
	f.cepgen("init", "absent.json").exits(2, "absent.json")
}

// silenceTest starts a test file for rules that other tests compile too.
func silenceTest(cases string) string { return "rules: " + shellquote.Join(silence) + "\n" + cases }

const (
	quietA     = `{"type":"A","ts":"2026-03-01T09:00:00Z","k":"x"}` + "\n"
	quietMatch = `{"query": "Silence", "match": {"hour": 9, "k": "x"}}` + "\n"
)

func TestTestPasses(t *testing.T) {
	f := newFolder(t, "other.ceq", "", "sub/a.jsonl", quietA, "sub/a.ceqtest", silenceTest("run: --drain\n"+
		"== from a file\nrun: a.jsonl\n-- matches --\n"+quietMatch+
		"== in line\nbad: 1\n-- input --\n# a comment\n"+quietA+"{\n-- input --\n"+`{"type":"B","ts":"2026-03-01T09:00:01Z","k":"x"}`+"\n-- matches --\n"+
		"== misspelled\n-- input --\n"+quietA+`{"type":"b"}`+"\n-- matches --\n"+quietMatch))
	f.cepgen("test").exits(0).mentions("misspelled (1 event, 1 match, 1 passed over)", "(3 cases)", "no tests for other.ceq\n", "3 passed\n")
	f.cepgen("test", "sub/a.ceqtest", "-v", "--run", "file").exits(0).mentions("a.ceqtest:3: from a file (1 event, 1 match)", "1 passed\n")
	f.cepgen("test", "--run", "nothing").exits(2, "no case")
	f.cepgen("test", "--timeout", "1ns").exits(2).mentions("--timeout")
}

func TestTestFailsAndUpdates(t *testing.T) {
	wrong := "== wrong\nrun: --drain\n-- input --\n" + quietA + "-- matches --\n# why\n" + strings.Replace(quietMatch, "9", "8", 1) +
		"== new\nrun: --drain\n-- input --\n" + quietA
	unsound := "== late\n-- input --\n" + quietA + "# a comment\n" + strings.Replace(quietA, "09:", "08:", 1) + "-- matches --\n" + quietMatch +
		"== empty\n-- matches --\n== not bad\nbad: 1\n-- input --\n" + quietA + "-- matches --\n"
	f := newFolder(t, "wrong.ceqtest", silenceTest(wrong), "unsound.ceqtest", silenceTest(unsound))
	f.cepgen("test", "wrong.ceqtest").exits(1).mentions("FAIL    wrong.ceqtest:2: wrong", "hour: expected 8, got 9", "which --update adds", "0 passed, 2 failed")
	f.cepgen("test", "--update").exits(1).mentions(`add the line "late: 1"`, "unsound.ceqtest:6: late:", "tests nothing", "expected 1, got 0", "2 updated, 3 failed")
	f.cepgen("test", "wrong.ceqtest").exits(0)
	if f.read("unsound.ceqtest") != silenceTest(unsound) || !strings.Contains(f.read("wrong.ceqtest"), "# why\n{\"query\":\"Silence\",\"start\"") {
		t.Errorf("--update gave\n%s\nand\n%s", f.read("unsound.ceqtest"), f.read("wrong.ceqtest"))
	}
}

func TestTestCannotRun(t *testing.T) {
	f := newFolder(t, "none/a.ceq", "", "bad/a.ceq", "PATTERN Missing", "bad/a.ceqtest", "== one\n== two\n", "odd/a.ceqtest", "== one\nrun: --out x\n")
	f.cepgen("test", "none").exits(2, "no .ceqtest files")
	f.cepgen("test", "none/a.ceq").exits(2, "has no tests")
	f.cepgen("test", "absent").exits(2, "absent")
	f.cepgen("test", "bad/a.ceq", "--update").exits(2).mentions("a.ceq:1:9: error", "2 could not run")
	f.cepgen("test", "odd").exits(2).mentions("a.ceqtest:2: a test cannot use --out")
}

func TestCompletion(t *testing.T) {
	f := newFolder(t, "a.ceq", "PARAM limit = 1\nQUERY One PATTERN A\nQUERY Two PATTERN A\nQUERY Three PATTERN (", "s.ceq", "in $left 'a.xml';")
	for line, want := range map[string]string{
		"run ''":                    "ceq\n:8\n",
		"run a.ceq ''":              ":0\n",
		"run a.ceq --param ''":      "limit=\n:6\n",
		"run a.ceq --why T":         "Two\n:4\n",
		"graph a.ceq --query O":     "One\n:4\n",
		"run a.ceq --start-empty O": "One\n:4\n",
		"check --package-dir ''":    ":16\n",
		"init x --format ''":        "jsonl\njson\ncsv\nxml\n:4\n",
		"run s.ceq --in ''":         "left=\n:6\n",
		"run a.ceq --lateness ''":   ":4\n",
		"run a.ceq --out ''":        ":0\n",
		"init x --decimal ''":       "point\ncomma\n:4\n",
		"test ''":                   "ceq\nceqtest\n:8\n",
	} {
		args, _ := shellquote.Split("__complete " + line)
		f.cepgen(args...).exits(0).prints(want)
	}
}

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	fresh := func() *cobra.Command {
		root := newRootCommand()
		addCompletion(root)
		return root
	}
	root := fresh()
	for _, cmd := range append(root.Commands(), root) {
		if !cmd.Hidden && !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
		for line := range strings.Lines(strings.ReplaceAll(cmd.Example, "\\\n", "")) {
			_, line, found := strings.Cut(line, "cepgen ")
			if !found {
				continue
			}
			line, _, _ = strings.Cut(line, "  ") // what follows explains it
			words, err := shellquote.Split(strings.TrimSuffix(strings.TrimSpace(line), ")"))
			if end := slices.IndexFunc(words, func(w string) bool { return slices.Contains([]string{"|", ">", "<", "&", "&&", "#"}, w) }); end >= 0 {
				words = words[:end]
			}
			var used *cobra.Command
			if err == nil {
				used, words, err = fresh().Find(words)
			}
			if err == nil {
				err = used.ParseFlags(words)
			}
			if err != nil {
				t.Errorf("the example cepgen %s: %v", line, err)
			}
		}
	}
}
