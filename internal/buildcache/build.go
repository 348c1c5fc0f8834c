package buildcache

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// offline keeps the go command off the network and out of the user's workspace. -trimpath is left
// out on purpose: with it, nothing in the user's own build cache would fit.
var offline = []string{"GOWORK=off", "GO111MODULE=on", "GOPROXY=off", "GONOPROXY=none", "GONOSUMDB=*", "GOFLAGS=-mod=mod -buildvcs=false"}

// build compiles files and hands the executable's temporary path to keep.
func (c *Cache) build(ctx context.Context, files Files, env []string, keep func(built string) error) error {
	if _, err := exec.LookPath("go"); err != nil {
		return errors.New("the go command is not on the PATH: install Go, or make a standalone program elsewhere with cepgen build --exe")
	}
	module, err := c.module()
	if err != nil {
		return fmt.Errorf("filling the build cache: %w", err)
	}
	c.trim()
	dir, err := os.MkdirTemp(module, "program-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := files.write(dir); err != nil {
		return err
	}
	built := filepath.Join(dir, "built.exe")
	// The linker drops the debugging tables, so the compiler need not write the program's.
	cmd := goCommand(ctx, dir, "build", raceFlag, "-gcflags=-dwarf=false", "-ldflags=-s -w", "-o", built, ".")
	cmd.Env = append(append(cmd.Environ(), offline...), env...)
	cmd.Env = append(cmd.Env, "GOTMPDIR="+dir) // a go command that is killed leaves its work files
	if _, err := os.Stat(filepath.Join(module, "vendor")); err == nil && files[homeFile] == nil {
		cmd.Env = append(cmd.Env, "GOFLAGS=-mod=vendor -buildvcs=false") // a release brings its libraries
	}
	if err := files.relocate(ctx, cmd, module); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	if output, err := cmd.CombinedOutput(); err != nil {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return buildError(err, bytes.TrimSpace(output), module)
	}
	if err := settle(built); err != nil {
		return err
	}
	return keep(built)
}

// goCommand prepares the go command. When ctx ends, so do it and the compilers that it has started.
func goCommand(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir = dir
	cancelWithChildren(cmd)
	return cmd
}

func buildError(err error, output []byte, module string) error {
	if bytes.Contains(output, []byte("GOPROXY=off")) {
		return fmt.Errorf("the module cache lacks a library that the program needs; fetch it once with\n\tgo -C %q build -mod=mod ./...\n%s", module, output)
	}
	return fmt.Errorf("compiling the generated program: %w\n%s", err, output)
}

// settle writes a file through to the disk, so that a crash cannot leave half of it in the cache.
func settle(path string) error {
	mode := os.O_RDONLY // a descriptor for writing, if a fork inherits it, keeps the file from running
	if runtime.GOOS == "windows" {
		mode = os.O_RDWR
	}
	f, err := os.OpenFile(path, mode, 0)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}
