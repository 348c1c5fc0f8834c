//go:build unix

package main

import (
	"os"
	"runtime"
	"syscall"
)

func peakBytes(ended *os.ProcessState) float64 {
	peak := float64(ended.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS == "darwin" { // the others count in KiB
		return peak
	}
	return peak * 1024
}
