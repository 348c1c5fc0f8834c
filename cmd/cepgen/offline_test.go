package main

import (
	"flag"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cepgen/cepgen/buildcache"
)

var install = flag.Bool("install", false, "also run the test that builds cepgen with an empty module cache")

func TestRunNeedsOnlyTheModulesThatBuiltIt(t *testing.T) {
	if !*install {
		t.Skip("builds everything again; run with -install")
	}
	f := newFolder(t, "in.jsonl", a(1, "x", 1)+b(2, "x", 2), "go.work", "go 1.26\n\nuse ./absent\n")
	usual := strings.TrimSpace(f.finish(f.program("go", "env", "GOMODCACHE")).exits(0).stdout)
	private := "GOMODCACHE=" + f.path("modules")

	build := f.program("go", "-C", absolute("."), "build", "-modcacherw", "-o", f.path("cepgen.exe"), ".")
	build.Env = append(build.Env, private, "GOPROXY=file://"+filepath.ToSlash(filepath.Join(usual, "cache", "download")))
	f.finish(build).exits(0)

	run := f.program(f.path("cepgen.exe"), "run", pairs, "in.jsonl")
	run.Env = append(run.Env, private, buildcache.EnvDir+"="+f.path("cache"), "GOPROXY=off", "GOFLAGS=-mod=vendor", "GOOS=plan9")
	f.finish(run).exits(0).prints(pair(1, 2, "x", 1, 2))
}

func TestACachedRunNeedsNoGo(t *testing.T) {
	f := newFolder(t, "in.jsonl", a(1, "x", 1)+b(2, "x", 2), "other.ceq", tinyRules)
	withoutGo := func(args ...string) outcome {
		cmd := f.command(args...)
		cmd.Env = append(cmd.Env, "PATH=")
		return f.finish(cmd)
	}
	f.cepgen("run", pairs, "in.jsonl").exits(0)
	withoutGo("run", pairs, "in.jsonl").exits(0).prints(pair(1, 2, "x", 1, 2))
	withoutGo("run", pairs, "in.jsonl", "--share=false").exits(2, "go command is not on the PATH")
	withoutGo("run", "other.ceq", "in.jsonl").exits(2, "go command is not on the PATH")
}
