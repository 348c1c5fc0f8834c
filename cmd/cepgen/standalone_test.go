//go:build long

package main

import "testing"

func TestStandaloneProgramNeedsNoGo(t *testing.T) {
	f := newFolder(t, "in.jsonl", a(1, "x", 1)+b(2, "x", 2))
	f.cepgen("build", pairs, "--exe", "detect.exe").exits(0)
	cmd := f.program(f.path("detect.exe"), "in.jsonl", "--timezone", "Asia/Tokyo")
	cmd.Env = []string{}
	f.finish(cmd).exits(0).prints(pair(1, 2, "x", 1, 2))
	f.finish(f.program(f.path("detect.exe"), "--help")).exits(0).mentions("detect.exe [INPUT...]", "--drain")
	f.finish(f.program(f.path("detect.exe"), "--nonsense")).exits(2, "--nonsense")
}
