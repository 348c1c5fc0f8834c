package main

import (
	"fmt"
	"maps"

	"github.com/cepgen/cepgen/internal/buildcache"
)

// addGoCode completes a program whose queries use Go types or functions.
func (r *rules) addGoCode(files buildcache.Files) error {
	use := r.Program.Go
	if use == nil {
		return nil
	}
	const embed = "embed the matcher with cepgen build"
	for _, e := range r.Program.Events {
		if e.Struct != nil && e.Struct.Unreadable != "" {
			return fmt.Errorf("%s: event %s cannot be read from input: %s; %s, or use only its other fields, in RETURN too", e.Pos, e.Name, e.Struct.Unreadable, embed)
		}
	}
	if use.Obstacle != "" {
		return fmt.Errorf("the Go code that the queries use cannot run outside its package: %s; %s", use.Obstacle, embed)
	}
	maps.Copy(files, use.Excerpt)
	files.Within(use.Dir, use.NeedsModule)
	return nil
}

// goPrint changes whenever the Go code that a program links does.
func (r *rules) goPrint() string {
	if r.Program == nil || r.Program.Go == nil {
		return ""
	}
	return r.Program.Go.Dir + " " + r.Program.Go.Print + " " + buildcache.Settings(r.Program.Go.Dir)
}
