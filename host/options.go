package host

import (
	"github.com/spf13/pflag"

	"github.com/cepgen/cepgen/host/flagvalue"
	"github.com/cepgen/cepgen/host/input"
	"github.com/cepgen/cepgen/runtime"
	"github.com/cepgen/cepgen/runtime/scan"
)

// maxWorkers bounds --workers, far above any use, so that a slip cannot exhaust memory.
const maxWorkers = 256

// Options holds the flags of a program.
type Options struct {
	in      []string // NAME=INPUT
	params  []string // NAME=VALUE
	input   input.Options
	matcher runtime.Options
	sort    bool
	drain   bool
	out     string
	workers int
}

// Register defines the flags, and sets their defaults.
func (o *Options) Register(flags *pflag.FlagSet) {
	flags.StringArrayVar(&o.in, "in", nil, "with `NAME=INPUT`, read a stream program's input $NAME from a file or -")
	flags.StringArrayVar(&o.params, "param", nil, "with `NAME=VALUE`, set a PARAM of the queries")
	flags.StringVar(&o.out, "out", "", "write the matches to `FILE` instead of standard output")
	flags.Var(flagvalue.Duration(&o.matcher.Lateness), "lateness", "put events in order that arrive up to `D` behind the newest, such as 30s or 2d")
	flags.BoolVar(&o.sort, "sort", false, "read all input first, and order it by time")
	flags.BoolVar(&o.drain, "drain", false, "close every window at the end of the input")
	flags.Var(flagvalue.Between(&o.workers, 1, 1, maxWorkers), "workers", "work on `N` cores; the output stays the same")

	values := &o.input.Values
	flags.Var(&o.input.Format, "format", "read the inputs as `FORMAT`: jsonl, json, csv, xml or lines; detected if not given")
	flags.StringVar(&o.input.Encoding, "encoding", "", "read the inputs in the encoding `NAME`, such as utf-16le or windows-1252")
	flags.StringVar(&o.input.Delimiter, "delimiter", "", "the character `C` between CSV fields; detected if not given")
	flags.Var(&values.Decimal, "decimal", "the decimal `MARK` of numbers in text: point or comma")
	flags.Var(&values.DateOrder, "date-order", "the `ORDER` of a date such as 03/04/2026: dmy, mdy or ymd")
	flags.Var(flagvalue.Zone(&values.Location), "timezone", "the `ZONE` of times that name none, and of hour and weekday (default UTC)")
	flags.Var(flagvalue.Between(&values.Year, 0, 1678, 2261), "year", "the year `Y` of the first time that has none")

	limits := &o.input.Limits
	flags.Var(flagvalue.Size(&limits.MaxRecord, scan.DefaultMaxRecord), "max-record-size", "limit on the `SIZE` of one record or selected node")
	flags.Var(flagvalue.Count(&limits.MaxDepth, scan.DefaultMaxDepth), "max-depth", "limit on the nesting of a record, in `LEVELS`")
	flags.Var(flagvalue.Count(&o.matcher.MaxRunsPerKey, runtime.DefaultMaxRunsPerKey), "max-runs-per-key", "limit on the open `RUNS` of one key")
	flags.Var(flagvalue.Count(&o.matcher.MaxRuns, runtime.DefaultMaxRuns), "max-runs", "limit on all open `RUNS`")
	flags.Var(flagvalue.Count(&o.matcher.MaxHeld, runtime.DefaultMaxHeld), "max-held", "limit on the `EVENTS` held in closures, for --lateness or for --sort")
}

// limitFlags gives the flag for each limit in runtime.Options.
var limitFlags = map[string]string{
	"MaxRunsPerKey": "--max-runs-per-key",
	"MaxRuns":       "--max-runs",
	"MaxHeld":       "--max-held",
}
