package reload

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/cepgen/cepgen/host/live"
)

func TestAFolderChangesOnlyWithItsRules(t *testing.T) {
	dir := t.TempDir()
	if err := os.Symlink(dir, filepath.Join(dir, "loop")); err != nil {
		t.Skip(err)
	}
	for name, changes := range map[string]bool{"a.yml": true, "deep/b.YAML": true, "a.yml~": false, ".a.yml.swp": false, ".git/c.yml": false} {
		before, path := Stamp(dir), filepath.Join(dir, name)
		os.MkdirAll(filepath.Dir(path), 0o777)
		if err := os.WriteFile(path, nil, 0o666); err != nil {
			t.Fatal(err)
		}
		if maps.Equal(before, before.Renew()) == changes {
			t.Errorf("writing %s: want a change to be %t", name, changes)
		}
	}
}

func TestAnOriginOfManyFilesPassesThroughTheEnvironment(t *testing.T) {
	want := Origin{Build: Build{Next: Next{Path: "not UTF-8: \xff"}}, Asked: true}
	for i := range 10_000 {
		want.Command = append(want.Command, fmt.Sprint("rules/", i, ".ceq"))
	}
	for _, variable := range want.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		if t.Setenv(name, value); len(variable) > 32_000 {
			t.Errorf("%s has %d bytes", name, len(variable))
		}
	}
	got := FindOrigin()
	if got.Args = nil; !reflect.DeepEqual(got, want) || os.Getenv(originVariable+"0") != "" {
		t.Errorf("got %.200v", got)
	}
}

func TestAnAddressReachesTheFirstProcessWhole(t *testing.T) {
	for _, text := range []string{"mqtt://host/a?client=c", "nats://token@host/a", "https://ann:@host/a?b#header=X:1&header=Y:2", "http://ann:p%40ss@host"} {
		want, err := live.Parse(text)
		if got := spell(want).parsed(); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s became %#v, %v", text, got, err)
		}
	}
}
