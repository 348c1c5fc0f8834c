// Package cepgen holds the sources that a generated program is built against, so that the cepgen
// command can build one offline, far from this module's folder.
//
// To embed a matcher in a program of your own, run cepgen build; there is no need to import this
// package.
package cepgen

import (
	"embed"
	"io/fs"
)

//go:embed go.mod go.sum runtime host
var sources embed.FS

// Sources returns the module's go.mod and go.sum, and its packages under runtime and host.
func Sources() fs.FS { return sources }
