//go:build unix

package main

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
)

func TestAPipeGetsMatchesAtOnceAndASignalEndsIt(t *testing.T) {
	for name, input := range map[string]string{
		"jsonl": a(1, "x", 1) + b(2, "x", 2),
		"csv":   "type,ts,k,n\nA,1,x,1\nB,2,x,2\n",
		"xml":   `<feed><A ts="1" k="x" n="1"/><B ts="2" k="x" n="2"/>`,
	} {
		for _, workers := range []string{"1", "4"} {
			t.Run(name+workers, func(t *testing.T) {
				cmd := newFolder(t).command("run", pairs, "--workers", workers)
				var stderr bytes.Buffer
				cmd.Stderr = &stderr
				stdin, _ := cmd.StdinPipe()
				stdout, _ := cmd.StdoutPipe()
				if err := cmd.Start(); err != nil {
					t.Fatal(err)
				}
				io.WriteString(stdin, input)
				if line, err := bufio.NewReader(stdout).ReadString('\n'); line != pair(1, 2, "x", 1, 2) {
					t.Errorf("with the pipe still open, got %q, %v", line, err)
				}
				cmd.Process.Signal(syscall.SIGTERM)
				cmd.Wait()
				if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signal() != syscall.SIGTERM || !strings.Contains(stderr.String(), "2 events, 1 match") {
					t.Errorf("ended by %v, with\n%s", cmd.ProcessState, &stderr)
				}
			})
		}
	}
}

func TestAClosedPipeIsReported(t *testing.T) {
	f := newFolder(t, "in.jsonl", a(1, "x", 1)+b(2, "x", 2))
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer writer.Close()
	reader.Close()
	cmd := f.command("run", pairs, "in.jsonl")
	cmd.Stdout = writer
	f.finish(cmd).exits(2, "cannot write to standard output: broken pipe")
}

func TestAFullDiskIsReported(t *testing.T) {
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip("this system has no /dev/full")
	}
	newFolder(t, "in.jsonl", a(1, "x", 1)+b(2, "x", 2)).cepgen("run", pairs, "in.jsonl", "--out", "/dev/full").
		exits(2, "cannot write to /dev/full: no space left")
}
