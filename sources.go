// Package cepgen holds the sources that a generated program is built against, so that the cepgen
// command can build one offline, far from this module's folder.
//
// To embed a matcher in a program of your own, run cepgen build; there is no need to import this
// package.
package cepgen

import "io/fs"

// Sources returns the module's go.mod and go.sum, and its packages under runtime and host. In a
// release, vendor holds the libraries that they import.
func Sources() fs.FS { return sources }
