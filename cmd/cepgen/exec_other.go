//go:build !unix

package main

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"

	"github.com/cepgen/cepgen/internal/command"
)

// becomeProgram runs a program in this one's place, and ends with its status.
func becomeProgram(path string, args []string, variables ...string) error {
	// The console interrupts the program too; this process must outlast it.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	cmd := exec.Command(path, args...)
	cmd.Env = append(os.Environ(), variables...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	err := cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return command.Status(exit.ExitCode())
	}
	return err
}
