//go:build unix

package main

import (
	"fmt"
	"os"
	"syscall"
)

// becomeProgram replaces this process, so that signals, streams and the exit status need no passing on.
func becomeProgram(path string, args []string, variables ...string) error {
	err := syscall.Exec(path, append([]string{os.Args[0]}, args...), append(os.Environ(), variables...))
	return fmt.Errorf("starting %s: %w", path, err)
}
