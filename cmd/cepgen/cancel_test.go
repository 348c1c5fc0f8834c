//go:build unix

package main

import (
	"io"
	"os"
	"syscall"
	"testing"
)

// slowGo stands in for the go command. Its child, the compiler, holds a pipe open while it lives,
// and says so if it is left to finish.
const slowGo = `#!/bin/sh
(printf s; sleep 60; printf finished) > "$COMPILER_PIPE" 2>&1 &
wait
`

func TestASignalEndsTheGoCompiler(t *testing.T) {
	for name, c := range map[string]struct {
		args   []string
		signal syscall.Signal
	}{
		"build":   {[]string{"build", "rules.ceq", "--exe", "program"}, syscall.SIGTERM},
		"run":     {[]string{"run", "rules.ceq"}, syscall.SIGTERM},
		"cluster": {[]string{"run", "rules.ceq", "--cluster", "2"}, syscall.SIGINT},
		"quit":    {[]string{"run", "rules.ceq"}, syscall.SIGQUIT},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t, "rules.ceq", "EVENT NeverBuilt { ts time }\nPATTERN NeverBuilt", "bin/go", slowGo)
			if err := os.Chmod(f.path("bin/go"), 0o777); err != nil {
				t.Fatal(err)
			}
			if err := syscall.Mkfifo(f.path("pipe"), 0o600); err != nil {
				t.Fatal(err)
			}
			cmd := f.command(c.args...)
			cmd.Env = append(cmd.Env, "PATH="+f.path("bin")+":"+os.Getenv("PATH"), "COMPILER_PIPE="+f.path("pipe"))
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			compiler, err := os.Open(f.path("pipe")) // returns once the compiler has started
			if err != nil {
				t.Fatal(err)
			}
			defer compiler.Close()
			cmd.Process.Signal(c.signal)
			if said, err := io.ReadAll(compiler); err != nil || len(said) > 1 {
				t.Errorf("the compiler went on: %q, %v", said, err)
			}
			if cmd.Wait(); cmd.ProcessState.ExitCode() != 2 {
				t.Errorf("ended with %v", cmd.ProcessState)
			}
		})
	}
}
