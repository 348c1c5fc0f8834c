//go:build release

package cepgen

import "embed"

// A release cannot count on the user's module cache, so scripts/release adds a vendor folder.
//
//go:embed go.mod go.sum runtime host vendor
var sources embed.FS
