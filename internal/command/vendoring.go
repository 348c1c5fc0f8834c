//go:build vendoring

package command

// go mod vendor copies only the packages that something imports, under any build tag. These imports
// bring all that a generated file may come to need, so that editing a query never calls for vendoring again.

import (
	_ "github.com/cepgen/cepgen/runtime"
	_ "github.com/cepgen/cepgen/runtime/convert"
	_ "github.com/cepgen/cepgen/runtime/decode"
	_ "github.com/cepgen/cepgen/runtime/gojson"
	_ "github.com/cepgen/cepgen/runtime/index"
	_ "github.com/cepgen/cepgen/runtime/meta"
	_ "github.com/cepgen/cepgen/runtime/metrics"
	_ "github.com/cepgen/cepgen/runtime/metrics/metricshttp"
	_ "github.com/cepgen/cepgen/runtime/outline"
	_ "github.com/cepgen/cepgen/runtime/param"
	_ "github.com/cepgen/cepgen/runtime/runner"
	_ "github.com/cepgen/cepgen/runtime/scan"
	_ "github.com/cepgen/cepgen/runtime/sets"
	_ "github.com/cepgen/cepgen/runtime/snapshot"
	_ "github.com/cepgen/cepgen/runtime/trace"
)
