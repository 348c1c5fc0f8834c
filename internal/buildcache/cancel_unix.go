//go:build unix

package buildcache

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
)

// cancelWithChildren starts cmd in a process group of its own, and has cancelling kill the group.
// The go command passes no signal on to its compilers.
func cancelWithChildren(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error {
		err := syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		if errors.Is(err, syscall.ESRCH) {
			return os.ErrProcessDone
		}
		return err
	}
}
