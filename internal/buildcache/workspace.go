package buildcache

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/mod/modfile"
)

// joinWorkspace gives a module, as replacements, what its workspace would: -modfile does not go with
// one. It returns the checksums that the other modules need.
func joinWorkspace(ctx context.Context, user *modfile.File, dir string) (sums []byte, err error) {
	answer, err := goCommand(ctx, dir, "env", "GOWORK").Output()
	if err != nil {
		return nil, fmt.Errorf("go env GOWORK: %w", err)
	}
	goWork := strings.TrimSpace(string(answer))
	if goWork == "" || goWork == "off" {
		return nil, nil
	}
	text, err := os.ReadFile(goWork)
	if err != nil {
		return nil, err
	}
	work, err := modfile.ParseWork(goWork, text, nil)
	if err != nil {
		return nil, err
	}
	sums, _ = os.ReadFile(goWork + ".sum") // a workspace need not have one

	// Of two replacements the later holds: go.work's over a module's, and a used folder over both.
	used := map[string]string{}
	for _, use := range work.Use {
		folder := beside(goWork, use.Path)
		goMod := filepath.Join(folder, "go.mod")
		member, memberSums, readErr := readModuleFiles(goMod)
		if readErr != nil {
			return nil, readErr
		}
		if member.Module != nil && (user.Module == nil || member.Module.Mod.Path != user.Module.Mod.Path) {
			used[member.Module.Mod.Path] = folder
			sums = append(append(sums, '\n'), memberSums...)
			err = errors.Join(err, copyReplacements(user, member.Replace, goMod))
		}
	}
	err = errors.Join(err, copyReplacements(user, work.Replace, goWork))
	for path, folder := range used {
		err = errors.Join(err, user.AddReplace(path, "", folder, ""))
	}
	return sums, err
}

func copyReplacements(to *modfile.File, replacements []*modfile.Replace, from string) (err error) {
	for _, r := range replacements {
		target := r.New.Path
		if r.New.Version == "" {
			target = beside(from, target)
		}
		err = errors.Join(err, to.AddReplace(r.Old.Path, r.Old.Version, target, r.New.Version))
	}
	return err
}

// beside resolves a path that stands in a file.
func beside(file, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(file), path)
}
