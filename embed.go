//go:build !release

package cepgen

import "embed"

//go:embed go.mod go.sum runtime host
var sources embed.FS
