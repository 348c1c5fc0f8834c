// Package buildcache compiles generated programs offline and keeps the executables. Any number of
// processes may share a cache: whatever they add is finished elsewhere and then renamed into place.
package buildcache

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"
)

// EnvDir is the environment variable that moves the cache.
const EnvDir = "CEPGEN_CACHE"

const (
	layout     = "v1"               // a folder, so that a later layout can live beside this one
	keepUnused = 7 * 24 * time.Hour // what has not been used for this long is removed
	touchAfter = time.Hour          // a use is recorded no more often than this
)

// Files is the source of a main package, by file name.
type Files map[string][]byte

// Cache is a folder of executables, and of the modules in which they are built.
type Cache struct {
	dir     string
	sources fs.FS
}

// Open returns the user's cache. Programs are built in a copy of the module in sources.
func Open(sources fs.FS) (*Cache, error) {
	dir := os.Getenv(EnvDir)
	if dir == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return nil, fmt.Errorf("no folder for the build cache (%w): name one in %s", err, EnvDir)
		}
		dir = filepath.Join(base, "cepgen")
	}
	dir, err := filepath.Abs(filepath.Join(dir, layout))
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("making the build cache: %w; %s moves it", err, EnvDir)
	}
	return &Cache{dir: dir, sources: sources}, nil
}

// Program returns the path of an executable for this machine. Together with the running executable,
// inputs must determine what generate returns: it is called only if the cache has no such program.
func (c *Cache) Program(ctx context.Context, inputs []string, generate func() (Files, error)) (string, error) {
	self, err := identifySelf()
	if err != nil {
		return "", err
	}
	path := filepath.Join(c.dir, "program-"+digest(append([]string{self}, inputs...)))
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	if use(path) {
		return path, nil
	}
	files, err := generate()
	if err != nil {
		return "", err
	}
	native := []string{"GOOS=" + runtime.GOOS, "GOARCH=" + runtime.GOARCH}
	return path, c.build(ctx, files, native, func(built string) error {
		// Where a running executable cannot be replaced, another process has just built the same one.
		if err := os.Rename(built, path); err != nil && !use(path) {
			return err
		}
		return nil
	})
}

// Executable compiles files for the platform that GOOS and GOARCH name, and returns the result.
func (c *Cache) Executable(ctx context.Context, files Files) (content []byte, err error) {
	err = c.build(ctx, files, nil, func(built string) error {
		content, err = os.ReadFile(built)
		return err
	})
	return content, err
}

// identifySelf tells one build of the running program from another without reading all of it. Go
// puts the build ID near the start; the size and the date cover builds that leave it out.
func identifySelf() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return "", err
	}
	head, err := io.ReadAll(io.LimitReader(f, 32<<10))
	return fmt.Sprintf("%d %d %s", info.Size(), info.ModTime().UnixNano(), head), err
}

func digest(parts []string) string {
	h := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(h, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(h.Sum(nil)[:16])
}

// use reports whether an entry exists, and if so keeps it from being trimmed.
func use(path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return false
	}
	if now := time.Now(); now.Sub(info.ModTime()) > touchAfter {
		_ = os.Chtimes(path, now, now) // at worst the entry is built again
	}
	return true
}

// trim removes unused entries, as far as it can. Each is renamed first, so that no other process
// finds half of one.
func (c *Cache) trim() {
	entries, _ := os.ReadDir(c.dir)
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil || time.Since(info.ModTime()) < keepUnused || !isEntry(entry.Name()) {
			continue
		}
		doomed := filepath.Join(c.dir, fmt.Sprintf("tmp-%d-%s", os.Getpid(), entry.Name()))
		if os.Rename(filepath.Join(c.dir, entry.Name()), doomed) == nil {
			_ = os.RemoveAll(doomed)
		}
	}
}

// isEntry keeps trim off a user's own files, should the cache be pointed at them.
func isEntry(name string) bool {
	for _, pattern := range []string{"program-*", "module-*", "tmp-*"} {
		if matched, _ := filepath.Match(pattern, name); matched {
			return true
		}
	}
	return false
}
