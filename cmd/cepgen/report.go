package main

import (
	"maps"

	"github.com/cepgen/cepgen/codegen/report"
	"github.com/cepgen/cepgen/internal/buildcache"
)

// addReport gives a program what --report needs, if it is to have that.
func (r *rules) addReport(files buildcache.Files) error {
	if !r.report {
		return nil
	}
	more, err := report.Generate(r.Program, r.Strategies())
	maps.Copy(files, more)
	return err
}
