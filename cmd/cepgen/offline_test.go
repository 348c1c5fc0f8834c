package main

import "testing"

func TestRunIgnoresTheUsersGoSettings(t *testing.T) {
	f := newFolder(t, "in.jsonl", a(1, "x", 1)+b(2, "x", 2), "go.work", "go 1.26\n\nuse ./absent\n")
	f.write("fresh.ceq", folder{t, ""}.read(pairs)) // under a new name, so that it is compiled
	run := f.command("run", "fresh.ceq", "in.jsonl")
	run.Env = append(run.Env, "GOWORK="+f.path("go.work"), "GOPROXY=off", "GOFLAGS=-mod=vendor", "GOOS=plan9")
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
