package source

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFoldersAndGlobsAreInputs(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, path := range []string{"logs/b.log", "logs/a.log", "logs/old/c.txt", "logs/.hidden", "logs/.git/x", "logs/out", "odd[1].log", "empty/.keep"} {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for args, want := range map[string]string{
		"logs":                  "logs/a.log logs/b.log logs/old/c.txt",
		"logs/b.log logs/*.log": "logs/b.log logs/a.log",
		"*/o*":                  "logs/old/c.txt",
		"odd[1].log":            "odd[1].log",
		"follow:logs/*.none":    "follow logs/*.none",
		"empty":                 "empty: there is no such file, and none lies under it or fits it",
		"logs/[":                "logs/[: syntax error in pattern",
	} {
		leaveOut := func(path string) bool { return filepath.Base(path) == "out" }
		bindings, err := Bind(nil, func(string) bool { return true }, strings.Fields(args), Flags{LeaveOut: leaveOut})
		var got []string
		for _, b := range bindings {
			if b.Kind == FollowedSet {
				got = append(got, "follow")
			}
			got = append(got, filepath.ToSlash(b.Path))
		}
		if err != nil {
			got = []string{fmt.Sprint(err)}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: %v", args, got)
		}
	}
}
