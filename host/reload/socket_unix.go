//go:build unix

package reload

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

// startWithSocket starts a command that inherits some files, and one of a pair of sockets. It returns the other.
// They keep their numbers, since ExtraFiles would take those of a user's own /dev/fd/3 and the like.
func startWithSocket(cmd *exec.Cmd, files []*os.File, args func(descriptor int) []string) (*os.File, error) {
	syscall.ForkLock.RLock()
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(pair[0])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, os.NewSyscallError("socketpair", err)
	}
	defer syscall.Close(pair[1])
	socket := inheritSocket(pair[0])
	for _, file := range files {
		inherited, err := syscall.Dup(int(file.Fd()))
		if err != nil {
			socket.Close()
			return nil, os.NewSyscallError("dup", err)
		}
		defer syscall.Close(inherited)
	}
	cmd.Args = args(pair[1])
	if err := cmd.Start(); err != nil {
		socket.Close()
		return nil, fmt.Errorf("the new program did not start: %w", err)
	}
	return socket, nil
}

func inheritSocket(descriptor int) *os.File {
	syscall.CloseOnExec(descriptor)
	_ = syscall.SetNonblock(descriptor, true) // or else its first use fails
	return os.NewFile(uintptr(descriptor), "socket")
}
