//go:build !unix

package buildcache

import (
	"os/exec"
	"strconv"
)

// cancelWithChildren has cancelling end cmd's whole tree of processes on Windows, and cmd alone
// where there is no taskkill.
func cancelWithChildren(cmd *exec.Cmd) {
	cmd.Cancel = func() error {
		if exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run() == nil {
			return nil
		}
		return cmd.Process.Kill()
	}
}
