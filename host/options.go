package host

import (
	"time"

	"github.com/spf13/pflag"

	"github.com/cepgen/cepgen/host/flagvalue"
	"github.com/cepgen/cepgen/host/input"
	"github.com/cepgen/cepgen/host/live"
	"github.com/cepgen/cepgen/host/state"
	"github.com/cepgen/cepgen/runtime"
	"github.com/cepgen/cepgen/runtime/scan"
)

// maxWorkers bounds --workers, far above any use, so that a slip cannot exhaust memory.
const maxWorkers = 256

const (
	defaultIdle            = 500 * time.Millisecond
	defaultMaxJump         = time.Hour
	defaultCheckpointEvery = 5 * time.Second
)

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

	live, follow    bool
	listen, metrics string
	idle, maxJump   time.Duration
	state, rejects  string
	report          string

	Security        live.Security
	CheckpointEvery time.Duration

	// The rest is for programs that call Execute themselves, and has no flags.

	// Store keeps the checkpoints, instead of the file of --state. Messages call it StoreName.
	Store     state.Store
	StoreName string
	// Eager makes the execution settle, and write a checkpoint, whenever it waits for input.
	Eager bool
	// OnlyGivenInputs leaves out each `in` that the command line does not supply.
	OnlyGivenInputs bool
	// Forwards says that the events are matched elsewhere, so the summary and the metrics tell only of input.
	Forwards bool
}

// Register defines the flags, and sets their defaults.
func (o *Options) Register(flags *pflag.FlagSet) {
	flags.StringVar(&o.out, "out", "", "write the matches to a `FILE`, a webhook or a NATS subject instead of standard output")
	flags.StringVar(&o.report, "report", "", "also write an HTML page to `FILE`: matches over time, keys, each match's events, problems")
	flags.StringVar(&o.state, "state", "", "keep checkpoints in `FILE`, and resume from it")
	flags.Var(flagvalue.DurationOr(&o.CheckpointEvery, defaultCheckpointEvery), "checkpoint-every", "with --state, write a checkpoint every `D`")
	flags.StringSliceVar(&o.matcher.StartEmpty, "start-empty", nil, "with --state, drop the runs of these `QUERIES` if they have changed; * is all")
	o.RegisterInputs(flags)
	o.RegisterMatcher(flags)
}

// RegisterInputs defines the flags that say what to read, and how.
func (o *Options) RegisterInputs(flags *pflag.FlagSet) {
	flags.StringArrayVar(&o.in, "in", nil, "with `NAME=INPUT`, read a stream program's input $NAME from a file, an address or -")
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
	flags.StringVar(&o.rejects, "rejects", "", "keep every bad and late record in `FILE`")

	flags.BoolVar(&o.live, "live", false, "let time go on while standard input is quiet")
	flags.BoolVar(&o.follow, "follow", false, "wait for more at the end of each file, and follow it through rotation")
	flags.StringVar(&o.listen, "listen", "", "take events by HTTP POST on `[HOST:]PORT`; the host is loopback unless given")
	flags.Var(flagvalue.DurationOr(&o.idle, defaultIdle), "idle", "let time go on without a live input once it has been quiet for `D`")
	flags.Var(flagvalue.DurationOr(&o.maxJump, defaultMaxJump), "max-jump", "limit on how far a live record may be dated ahead, `D`; 0 is none")
	flags.StringVar(&o.metrics, "metrics", "", "serve /metrics and /healthz on `[HOST:]PORT`")
	o.Security.Register(flags)
}

// RegisterMatcher defines the flags of the matcher itself.
func (o *Options) RegisterMatcher(flags *pflag.FlagSet) {
	flags.StringArrayVar(&o.params, "param", nil, "with `NAME=VALUE`, set a PARAM of the queries")
	flags.Var(flagvalue.Count(&o.matcher.MaxRunsPerKey, runtime.DefaultMaxRunsPerKey), "max-runs-per-key", "limit on the open `RUNS` of one key")
	flags.Var(flagvalue.Count(&o.matcher.MaxRuns, runtime.DefaultMaxRuns), "max-runs", "limit on all open `RUNS`")
	flags.Var(flagvalue.Count(&o.matcher.MaxHeld, runtime.DefaultMaxHeld), "max-held", "limit on the `EVENTS` held in closures, for --lateness or for --sort")
}

func (o *Options) keepsState() bool { return o.state != "" || o.Store != nil }

// limitFlags gives the flag for each limit in runtime.Options.
var limitFlags = map[string]string{
	"MaxRunsPerKey": "--max-runs-per-key",
	"MaxRuns":       "--max-runs",
	"MaxHeld":       "--max-held",
}
