//go:build !unix

package reload

import (
	"errors"
	"os"
	"os/exec"
)

func startWithSocket(*exec.Cmd, []*os.File, func(int) []string) (*os.File, error) {
	return nil, errors.New("on this system only sets and tables can change in a running program; start it again for the new rules")
}

func inheritSocket(descriptor int) *os.File { return os.NewFile(uintptr(descriptor), "socket") }
