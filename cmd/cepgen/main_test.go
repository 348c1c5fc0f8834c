package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/cepgen/cepgen/internal/buildcache"
)

// asCommand makes the test binary act as cepgen, which saves building it.
const asCommand = "CEPGEN_TEST_AS_COMMAND"

// The query files that most tests share, so that each is compiled once.
var pairs, silence = absolute("testdata/pairs.ceq"), absolute("testdata/silence.ceq")

var self = absolute(os.Args[0])

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
	}
	// A shell's background job ignores these. Unless they are handled here, so would the processes that tests send them to.
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGHUP} {
		if signal.Ignored(s) {
			signal.Notify(make(chan os.Signal, 1), s)
		}
	}
	if os.Getenv(buildcache.EnvDir) == "" { // with one that is given, the host is compiled once for all test packages
		cache, err := os.MkdirTemp("", "cepgen-test-")
		if err != nil {
			panic(err)
		}
		defer os.RemoveAll(cache)
		os.Setenv(buildcache.EnvDir, cache)
	}
	if err := os.MkdirAll(os.Getenv(buildcache.EnvDir), 0o777); err != nil {
		panic(err)
	}
	m.Run()
}

func absolute(path string) string {
	path, err := filepath.Abs(path)
	if err != nil {
		panic(err)
	}
	return path
}

// folder is a working directory in which a test runs commands.
type folder struct {
	*testing.T
	dir string
}

// newFolder holds the given files: name, content, name, content.
func newFolder(t *testing.T, files ...string) folder {
	f := folder{t, t.TempDir()}
	for i := 0; i < len(files); i += 2 {
		f.write(files[i], files[i+1])
	}
	return f
}

func (f folder) path(name string) string { return filepath.Join(f.dir, name) }

func (f folder) write(name, content string) {
	f.Helper()
	if err := os.MkdirAll(filepath.Dir(f.path(name)), 0o777); err != nil {
		f.Fatal(err)
	}
	if err := os.WriteFile(f.path(name), []byte(content), 0o666); err != nil {
		f.Fatal(err)
	}
}

func (f folder) read(name string) string {
	f.Helper()
	content, err := os.ReadFile(f.path(name))
	if err != nil {
		f.Fatal(err)
	}
	return string(content)
}

// program prepares a command, which is killed if it hangs.
func (f folder) program(path string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(f.Context(), 3*time.Minute)
	f.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Dir = f.dir
	cmd.Env = append(cmd.Environ(), asCommand+"=1")
	return cmd
}

func (f folder) command(args ...string) *exec.Cmd { return f.program(self, args...) }

func (f folder) cepgen(args ...string) outcome { return f.finish(f.command(args...)) }

// finish runs cmd to its end.
func (f folder) finish(cmd *exec.Cmd) outcome {
	f.Helper()
	var stdout, stderr bytes.Buffer
	if cmd.Stdout == nil {
		cmd.Stdout = &stdout
	}
	cmd.Stderr = &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		f.Fatal(err)
	}
	return outcome{f.T, cmd.Args[1:], cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// outcome is what a command did. Its methods check it.
type outcome struct {
	t              *testing.T
	args           []string
	status         int
	stdout, stderr string
}

func (o outcome) fail(format string, args ...any) {
	o.t.Helper()
	o.t.Errorf("%q: %s\nstandard error:\n%s", o.args, fmt.Sprintf(format, args...), o.stderr)
}

// exits checks the status, and that each regular expression occurs on standard error.
func (o outcome) exits(status int, stderr ...string) outcome {
	o.t.Helper()
	if o.status != status {
		o.fail("exit status %d, want %d", o.status, status)
	}
	for _, pattern := range stderr {
		if !regexp.MustCompile(pattern).MatchString(o.stderr) {
			o.fail("standard error lacks %s", pattern)
		}
	}
	return o
}

func (o outcome) prints(want string) outcome {
	o.t.Helper()
	if o.stdout != want {
		o.fail("standard output is\n%.2000s\nwant\n%.2000s", o.stdout, want)
	}
	return o
}

func (o outcome) mentions(texts ...string) {
	o.t.Helper()
	for _, text := range texts {
		if !strings.Contains(o.stdout, text) {
			o.fail("standard output lacks %q:\n%s", text, o.stdout)
		}
	}
}

func TestUsage(t *testing.T) {
	f := newFolder(t)
	f.cepgen("version").exits(0).mentions("cepgen ", "go1.")
	f.cepgen("run", "--help").exits(0).mentions("Examples:", "--lateness D", "--max-runs-per-key")
	f.cepgen("completion", "bash").exits(0).mentions("__start_cepgen")
	f.cepgen("__complete", "run", "--format", "").exits(0).mentions("jsonl\n", "lines\n")
	f.cepgen("rnu").exits(2, `unknown command`, `\brun\b`).prints("")
	f.cepgen("run").exits(2, "query file").prints("")
	f.cepgen("run", pairs, "--latness", "1s").exits(2, "--latness").prints("")
	for _, flag := range []string{"--lateness=5", "--format=yaml", "--timezone=Mars/Olympus", "--year=26", "--workers=0", "--max-runs=-1"} {
		name, _, _ := strings.Cut(flag, "=")
		f.cepgen("run", pairs, flag).exits(2, name).prints("")
	}
}

func TestCheckAndExplain(t *testing.T) {
	f := newFolder(t,
		"bad.ceq", "EVENT A { ts time, amount float }\nPATTERN A a WHERE a.amuont > 1 AND a.amount = 'x'",
		"open.ceq", "EVENT A { ts time }\nPATTERN A a{5} ; A b")
	f.cepgen("check", pairs).exits(0, `^$`).prints("")
	f.cepgen("check", "bad.ceq").exits(2, `bad.ceq:2:\d+.*amuont`, "string")
	f.cepgen("check", "open.ceq").exits(0, "warning")
	f.cepgen("check", "open.ceq", "--max-repeat=4").exits(2, "limit", "--max-repeat")
	f.cepgen("check", "open.ceq", "--max-query-size=10").exits(2, "limit", "--max-query-size")
	f.cepgen("check", "absent.ceq").exits(2, "absent.ceq")
	f.cepgen("explain", pairs).exits(0).mentions("Computed", "sharded by key")
	f.cepgen("explain", silence).exits(0).mentions("one matcher: the clock can complete Silence")
}
