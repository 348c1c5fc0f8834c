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

// scripts/release adds vendor to these patterns as it builds. It cannot stand here, even behind a
// build tag: go mod vendor, in a user's module, ignores tags and fails if a pattern matches nothing.
//
//go:embed go.mod go.sum runtime host
var sources embed.FS

// Sources returns the module's go.mod and go.sum, and its packages under runtime and host. In a
// release, vendor holds the libraries that they import.
func Sources() fs.FS { return sources }
