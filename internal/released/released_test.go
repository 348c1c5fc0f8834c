package released

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/mod/sumdb/dirhash"

	"github.com/cepgen/cepgen/internal/gentest"
)

const (
	release  = "testdata/v1"
	checksum = "h1:jdMoYBM2Qrxiw6jrSZGW+jrHlztIo4C7NmipNbfOboQ="
	wantDir  = release + "/want"
)

func TestReleaseIsUntouched(t *testing.T) {
	if got, err := dirhash.HashDir(release, "", dirhash.Hash1); err != nil || got != checksum {
		t.Errorf("%s must never change, but its checksum is now %s (%v)", release, got, err)
	}
}

func TestRuntimeKeepsItsExportedNames(t *testing.T) {
	t.Parallel()
	goCommand(t, userModule(t), "build", "-gcflags=-e", "./surface")
}

// The user's program is built twice on today's runtime: with the files that the release generated,
// and with those that today's generator makes of the same queries.
func TestUserProgram(t *testing.T) {
	t.Parallel()
	m := userModule(t)
	var frozen, regenerated string
	// Each build stands apart, so that a fault of the generator hides nothing about the runtime.
	t.Run("frozen", func(t *testing.T) {
		copyInto(t, m, "generated")
		frozen = build(t, m)
		checkProgram(t, frozen)
	})
	t.Run("regenerated", func(t *testing.T) {
		goCommand(t, m, "run", "./generate")
		regenerated = build(t, m)
		checkProgram(t, regenerated)
	})
	if frozen == "" || regenerated == "" {
		return
	}
	t.Run("upgrade", func(t *testing.T) { checkHandover(t, frozen, regenerated) })
}

func checkProgram(t *testing.T, program string) {
	compare(t, "api", want(t, "api.txt"), run(t, program, "api"))
	checkHandover(t, program, program)
	checkResume(t, program, wantDir)
}

func checkHandover(t *testing.T, writer, reader string) {
	snapshots := t.TempDir()
	compare(t, "play", want(t, "play.txt"), run(t, writer, "play", snapshots))
	checkResume(t, reader, snapshots)
}

// checkResume checks that from each snapshot on, the program prints what the release did with no stop.
func checkResume(t *testing.T, program, snapshots string) {
	played := want(t, "play.txt")
	sections := strings.Split(run(t, program, "resume", snapshots), "resume ")[1:]
	if len(sections) == 0 {
		t.Fatalf("no snapshot in %s was restored", snapshots)
	}
	for _, section := range sections {
		heading, got, _ := strings.Cut(section, "\n")
		scenario, from := position(t, heading)
		var rest strings.Builder
		for line := range strings.Lines(played) {
			if name, step := position(t, line); name == scenario && step >= from {
				rest.WriteString(line)
			}
		}
		compare(t, fmt.Sprintf("resuming %s from %s", heading, snapshots), rest.String(), got)
	}
}

// position reads the scenario and step with which a line of output begins.
func position(t *testing.T, line string) (scenario string, step int) {
	words := strings.SplitN(line, " ", 3)
	step, err := strconv.Atoi(words[1])
	if err != nil {
		t.Fatal(err)
	}
	return words[0], step
}

func compare(t *testing.T, what, want, got string) {
	t.Helper()
	if got != want {
		t.Fatalf("%s:\n%.3000s", what, udiff.Unified("released", "now", want, got))
	}
}

func want(t *testing.T, name string) string {
	text, err := os.ReadFile(filepath.Join(wantDir, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// userModule lies outside cepgen's import path, so it can reach no internal package.
func userModule(t *testing.T) gentest.Module {
	watchSources(t)
	m, err := gentest.NewModuleNamed("example.com/user", t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	copyInto(t, m, "user")
	return m
}

// watchSources lists the folders that only the go command reads, so that a change there discards
// this test's cached result.
func watchSources(t *testing.T) {
	for _, dir := range []string{"codegen", "compiler", "internal/compiler", "nfa", "runtime"} {
		if _, err := dirhash.DirFiles(filepath.Join("../..", dir), ""); err != nil {
			t.Fatal(err)
		}
	}
}

func copyInto(t *testing.T, m gentest.Module, folder string) {
	files := os.DirFS(filepath.Join(release, folder))
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(files, name)
		if err != nil {
			return err
		}
		return m.Write(strings.TrimSuffix(name, ".txt"), data)
	})
	if err != nil {
		t.Fatal(err)
	}
}

// build does not optimise the program's own package, which halves the time that it takes.
func build(t *testing.T, m gentest.Module) string {
	program := filepath.Join(m.Dir, filepath.Base(t.Name())+".exe")
	goCommand(t, m, "build", "-gcflags=-N -l -e -dwarf=false", "-ldflags=-s -w", "-o", program, ".")
	return program
}

func goCommand(t *testing.T, m gentest.Module, args ...string) {
	t.Helper()
	if _, err := m.Go(args...); err != nil {
		t.Fatal(err)
	}
}

func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), program, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", args[0], err, out[max(0, len(out)-3000):])
	}
	return string(out)
}
