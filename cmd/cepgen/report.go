package main

import (
	"maps"

	"github.com/cepgen/cepgen/codegen/witness"
	"github.com/cepgen/cepgen/internal/buildcache"
	"github.com/cepgen/cepgen/nfa"
)

// addWitness gives a program what --report needs, if it is to have that.
func (r *rules) addWitness(files buildcache.Files) error {
	if !r.report {
		return nil
	}
	more, err := witness.Generate(r.program, nfa.Options{Unshared: !r.share})
	maps.Copy(files, more)
	return err
}
