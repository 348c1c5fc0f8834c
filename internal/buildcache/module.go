package buildcache

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

// module unpacks the sources, once, and returns their folder. Its path stays the same from one
// program to the next, so the go command compiles the packages in it only once.
func (c *Cache) module() (string, error) {
	files, err := readModule(c.sources)
	if err != nil {
		return "", err
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		if files["go.mod"], err = requireLinked(files["go.mod"], info.Deps); err != nil {
			return "", err
		}
	}
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		parts = append(parts, name, string(files[name]))
	}
	dir := filepath.Join(c.dir, "module-"+digest(parts))
	if use(dir) {
		return dir, nil
	}
	draft, err := os.MkdirTemp(c.dir, "tmp-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(draft)
	if err := files.write(draft); err != nil {
		return "", err
	}
	if err := os.Rename(draft, dir); err != nil && !use(dir) {
		return "", err
	}
	return dir, nil
}

// readModule returns what a build needs of a module: not its tests.
func readModule(sources fs.FS) (Files, error) {
	files := Files{}
	err := fs.WalkDir(sources, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path.Base(name) == "testdata":
			return fs.SkipDir
		case entry.IsDir() || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		files[name], err = fs.ReadFile(sources, name)
		return err
	})
	return files, err
}

// requireLinked makes a go.mod ask for the versions that this program was built with. As a tool of
// another module it may have got newer ones than it asked for, and only those are sure to be in the
// module cache.
func requireLinked(goMod []byte, linked []*debug.Module) ([]byte, error) {
	file, err := modfile.Parse("go.mod", goMod, nil)
	if err != nil {
		return nil, err
	}
	for _, dep := range linked {
		required := func(r *modfile.Require) bool { return r.Mod.Path == dep.Path }
		if dep.Replace == nil && dep.Sum != "" && slices.ContainsFunc(file.Require, required) {
			if err := file.AddRequire(dep.Path, dep.Version); err != nil {
				return nil, err
			}
		}
	}
	return file.Format()
}

func (files Files) write(dir string) error {
	for name, content := range files {
		target := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(target, content, 0o600); err != nil {
			return err
		}
	}
	return nil
}
