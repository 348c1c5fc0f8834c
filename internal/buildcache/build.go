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
	"slices"
)

// offline keeps the go command off the network and out of the user's workspace. -trimpath is left
// out on purpose: with it, nothing in the user's own build cache would fit.
var offline = []string{"GOWORK=off", "GO111MODULE=on", "GOPROXY=off", "GONOPROXY=none", "GONOSUMDB=*"}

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
	built := filepath.Join(dir, "built.exe")
	// The linker drops the debugging tables, so the compiler need not write the program's.
	cmd := goCommand(ctx, dir, "build", raceFlag, "-gcflags=-dwarf=false", "-o", built)
	goFlags, remedy, err := prepare(ctx, files, module, dir)
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	// A go command that is killed leaves its work files.
	cmd.Env = slices.Concat(cmd.Environ(), offline, env, []string{"GOFLAGS=-ldflags=-s " + goFlags + " -buildvcs=false", "GOTMPDIR=" + dir})
	if exists(filepath.Join(dir, overlayFile)) {
		cmd.Args = append(cmd.Args, "-overlay="+overlayFile)
	}
	if output, err := cmd.CombinedOutput(); err != nil {
		return cmp.Or(context.Cause(ctx), buildError(err, bytes.TrimSpace(output), remedy))
	}
	if err := settle(built); err != nil {
		return err
	}
	return keep(built)
}

// prepare writes a program into dir, with cepgen's module in source. It returns the GOFLAGS to build it
// with, and the commands that would fetch a library that is missing.
func prepare(ctx context.Context, files Files, source, dir string) (goFlags, remedy string, err error) {
	if err := files.write(dir); err != nil {
		return "", "", err
	}
	var h *home
	mode, joins := "-mod=mod", files[importsFile] != nil
	remedy = fmt.Sprintf("\tgo -C %q build -mod=mod ./...\n", source)
	if usersDir := files[homeFile]; usersDir != nil {
		if h, err = readHome(ctx, string(usersDir)); err != nil {
			return "", "", err
		}
		goFlags = h.GOFLAGS
	}
	switch {
	case joins:
	case exists(filepath.Join(source, "vendor")): // a release brings its libraries
		mode = "-mod=vendor"
	case runsFromVendor():
		if h, err = readHome(ctx, "."); err != nil {
			return "", "", err
		}
		joins = h.vendorFolder() != ""
	}
	if joins {
		settings, err := join(h, source, dir)
		if err != nil {
			return "", "", err
		}
		if err := settings.write(dir); err != nil {
			return "", "", err
		}
		remedy = fmt.Sprintf("\tgo -C %q mod download\n", h.dir) + remedy
	}
	return goFlags + " -modfile= " + mode, remedy, nil // of two settings the later holds
}

// goCommand prepares the go command. When ctx ends, so do it and the compilers that it has started.
func goCommand(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir = dir
	cancelWithChildren(cmd)
	return cmd
}

func buildError(err error, output []byte, remedy string) error {
	if bytes.Contains(output, []byte("GOPROXY=off")) {
		return fmt.Errorf("the module cache lacks a library that the program needs; fetch it once with\n%s%s", remedy, output)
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
