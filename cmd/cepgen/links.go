package main

import (
	"github.com/cepgen/cepgen/codegen/program"
	"github.com/cepgen/cepgen/host"
	"github.com/cepgen/cepgen/internal/buildcache"

	// Building cepgen must leave the libraries of these in the module cache, for run to work offline.
	_ "github.com/cepgen/cepgen/host/kafka"
	_ "github.com/cepgen/cepgen/host/mqtt"
	_ "github.com/cepgen/cepgen/host/nats"
	_ "github.com/cepgen/cepgen/host/web"
)

// declaredInputs lists the `in` statements.
func (r *rules) declaredInputs() (inputs []host.Input) {
	if r.Program == nil {
		return nil
	}
	for _, in := range r.Program.Inputs {
		if in.Query == nil {
			inputs = append(inputs, host.Input{Name: in.Name, Address: in.Address})
		}
	}
	return inputs
}

// link adds to a program the network code that r.links names.
func (r *rules) link(files buildcache.Files) (err error) {
	if len(r.links) > 0 {
		files["links.go"], err = program.Links(r.Program, r.links)
	}
	return err
}
