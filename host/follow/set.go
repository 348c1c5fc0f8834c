package follow

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/cepgen/cepgen/host/fileset"
	"github.com/cepgen/cepgen/host/live"
)

// OpenSet returns a source that follows each file of a folder or a glob as a lane, and picks up new ones.
func OpenSet(ctx context.Context, set fileset.Set, s live.Settings) (live.Source, error) {
	if _, err := set.List(); err != nil {
		return nil, err
	}
	return func(r live.Receiver) error {
		followed := map[string]bool{}
		for first := true; ctx.Err() == nil; first = false {
			files, err := set.List()
			if err != nil {
				return err
			}
			files = append(slices.Sorted(maps.Keys(s.Lanes)), files...)
			for _, path := range files {
				if followed[path] || slices.ContainsFunc(files, func(other string) bool { return isRotationOf(path, other) }) {
					continue
				}
				own := s
				own.Cursor, followed[path] = s.Lanes[path], true
				run, err := Open(ctx, path, own)
				if err != nil {
					return err
				}
				r.Lane(path, run)
			}
			if first {
				r.Up()
			}
			select {
			case <-time.After(lookEvery):
			case <-ctx.Done():
			}
		}
		return nil
	}, nil
}

func isRotationOf(path, other string) bool {
	return filepath.Dir(path) == filepath.Dir(other) && RotatedNames(filepath.Base(other)).MatchString(filepath.Base(path))
}
