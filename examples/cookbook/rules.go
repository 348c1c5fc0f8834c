// Package cookbook holds rules to copy, each with a sample and its cases for cepgen test.
package cookbook

import "embed"

// Rules has each folder's rules.ceq, for the benchmarks.
//
//go:embed */rules.ceq
var Rules embed.FS
