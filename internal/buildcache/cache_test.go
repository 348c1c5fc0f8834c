package buildcache

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"
)

func newCache(t *testing.T) *Cache {
	t.Setenv(EnvDir, t.TempDir())
	cache, err := Open(fstest.MapFS{
		"go.mod":          {Data: []byte("module example.com/m\n\ngo 1.26\n")},
		"lib/lib.go":      {Data: []byte("package lib\n\nfunc Say(s string) { print(s) }\n")},
		"lib/lib_test.go": {Data: []byte("package lib\n")},
	})
	if err != nil {
		t.Fatal(err)
	}
	return cache
}

func saying(text string) func() (Files, error) {
	return func() (Files, error) {
		return Files{"main.go": []byte("package main\nimport \"example.com/m/lib\"\nfunc main() { lib.Say(" + text + ") }")}, nil
	}
}

func entries(c *Cache, pattern string) []string {
	found, _ := filepath.Glob(filepath.Join(c.dir, pattern))
	return found
}

func TestConcurrentBuildsShareACache(t *testing.T) {
	cache := newCache(t)
	var builds sync.WaitGroup
	for _, word := range []string{"one", "one", "one", "two"} {
		builds.Go(func() {
			path, err := cache.Program(t.Context(), []string{word}, saying(`"`+word+`"`))
			if err != nil {
				t.Error(err)
			} else if got, err := exec.Command(path).CombinedOutput(); string(got) != word {
				t.Errorf("the program for %s says %q, %v", word, got, err)
			}
		})
	}
	builds.Wait()
	if _, err := cache.Program(t.Context(), []string{"one"}, saying("not Go")); err != nil {
		t.Errorf("a cached program was built again: %v", err)
	}
	if all, inModule := entries(cache, "*"), entries(cache, "module-*/*/*"); len(all) != 3 || len(inModule) != 1 {
		t.Errorf("want two programs, and a module with one source file; got %q and %q", all, inModule)
	}
}

func TestAFailedBuildIsNotKept(t *testing.T) {
	cache := newCache(t)
	if _, err := cache.Program(t.Context(), nil, saying("missing")); err == nil || !strings.Contains(err.Error(), "undefined: missing") {
		t.Errorf("got %v", err)
	}
	if left := append(entries(cache, "program-*"), entries(cache, "module-*/program-*")...); left != nil {
		t.Errorf("left behind: %q", left)
	}
}

func TestOnlyUnusedEntriesAreTrimmed(t *testing.T) {
	cache := newCache(t)
	long := time.Now().Add(-keepUnused - time.Hour)
	for _, name := range []string{"program-unused", "program-used", "notes.txt"} {
		path := filepath.Join(cache.dir, name)
		if err := os.WriteFile(path, nil, 0o600); err != nil || os.Chtimes(path, long, long) != nil {
			t.Fatal("cannot make", path)
		}
	}
	use(filepath.Join(cache.dir, "program-used"))
	cache.trim()
	if left := entries(cache, "*"); len(left) != 2 || entries(cache, "program-unused") != nil {
		t.Errorf("left: %q", left)
	}
}

func TestLinkedVersionsAreRequired(t *testing.T) {
	got, err := requireLinked([]byte("module m\n\nrequire example.com/a v1.0.0\n"), []*debug.Module{
		{Path: "example.com/a", Version: "v1.2.0", Sum: "h1:a"},
		{Path: "example.com/other", Version: "v1.0.0", Sum: "h1:b"},
	})
	if want := "module m\n\nrequire example.com/a v1.2.0\n"; string(got) != want {
		t.Errorf("got %q, %v", got, err)
	}
}
