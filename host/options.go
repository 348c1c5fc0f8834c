package host

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/cepgen/cepgen/host/clock"
	"github.com/cepgen/cepgen/host/flagvalue"
	"github.com/cepgen/cepgen/host/follow"
	"github.com/cepgen/cepgen/host/input"
	"github.com/cepgen/cepgen/host/live"
	"github.com/cepgen/cepgen/host/match"
	"github.com/cepgen/cepgen/host/reload"
	"github.com/cepgen/cepgen/host/source"
	"github.com/cepgen/cepgen/runtime"
	"github.com/cepgen/cepgen/runtime/scan"
	"github.com/spf13/pflag"
)

const (
	defaultMaxJump         = time.Hour
	defaultCheckpointEvery = 5 * time.Second
)

// Options holds the flags of a program.
type Options struct {
	sources       source.Flags
	clock         clock.Settings
	params        []string  // NAME=VALUE
	sets          []string  // NAME=FILE
	setFiles      []setFile // those that have been read
	setStamps     reload.Stamps
	input         input.Options
	matcher       runtime.Options
	fixedLateness bool
	sort          bool
	drain         bool
	out           string
	workers       int

	metrics        string
	state, rejects string
	report         string

	Security        live.Security
	checkpointEvery time.Duration

	// Process, if set, lets other rules take over from the run.
	Process  *reload.Process
	reloader *reload.Reloader
	watch    bool
}

// Register defines the flags, and sets their defaults.
func (o *Options) Register(flags *pflag.FlagSet) {
	flags.StringVar(&o.out, "out", "", "write the matches to a `FILE`, a webhook, a NATS subject or a Kafka topic instead of standard output")
	flags.StringVar(&o.report, "report", "", "also write an HTML page to `FILE`: matches over time, keys, each match's events, problems")
	flags.StringVar(&o.state, "state", "", "keep checkpoints in `FILE`, and resume from it")
	flags.Var(flagvalue.DurationOr(&o.checkpointEvery, defaultCheckpointEvery), "checkpoint-every", "with --state, write a checkpoint every `D`")
	flags.BoolVar(&o.matcher.CarryOver, "carry-over", false, "with --state, let edited queries keep their runs where they can")
	flags.StringSliceVar(&o.matcher.StartEmpty, "start-empty", nil, "with --state, drop the runs of these `QUERIES` if they have changed; * is all")
	flags.BoolVar(&o.watch, "watch", false, "change over to the new rules, sets and tables whenever their files change, as on SIGHUP")
	o.RegisterInputs(flags)
	o.RegisterMatcher(flags)
}

// RegisterInputs defines the flags that say what to read, and how.
func (o *Options) RegisterInputs(flags *pflag.FlagSet) {
	flags.StringArrayVar(&o.sources.In, "in", nil, "with `NAME=INPUT`, read a stream program's input $NAME from a file, an address or -")
	flags.Var(flagvalue.Noted(flagvalue.Duration(&o.matcher.Lateness), &o.fixedLateness), "lateness", "put events in order that arrive up to `D` behind the newest, such as 30s or 2d")
	flags.BoolVar(&o.sort, "sort", false, "read all input first, and order it by time")
	flags.BoolVar(&o.drain, "drain", false, "close every window at the end of the input")
	flags.Var(flagvalue.Between(&o.workers, 1, 1, match.MostShards), "workers", "work on `N` cores; the output stays the same")

	values := &o.input.Values
	flags.Var(&o.input.Format, "format", "read the inputs as `FORMAT`: jsonl, json, csv, xml or lines; detected if not given")
	flags.StringVar(&o.input.Encoding, "encoding", "", "read the inputs in the encoding `NAME`, such as utf-16le or windows-1252")
	flags.StringVar(&o.input.Delimiter, "delimiter", "", "the character `C` between CSV fields; detected if not given")
	flagvalue.Negated(flags, &o.input.NoHeader, "header", "a table has a header; with --header=false, fields name its columns as *[1], *[2] and so on")
	flagvalue.Negated(flags, &o.input.NoQuotes, "quote", "a table's cells may stand in quotes; with --quote=false, a quote is plain text")
	flags.Var(&values.Decimal, "decimal", "the decimal `MARK` of numbers in text: point or comma")
	flags.Var(&values.DateOrder, "date-order", "the `ORDER` of a date such as 03/04/2026: dmy, mdy or ymd")
	flags.Var(flagvalue.Zone(&values.Location), "timezone", "the `ZONE` of times that name none, and of hour, weekday and WITHIN EACH (default UTC)")
	flags.Var(flagvalue.Between(&values.Year, 0, 1678, 2261), "year", "the year `Y` of the first time that has none")

	limits := &o.input.Limits
	flags.Var(flagvalue.Size(&limits.MaxRecord, scan.DefaultMaxRecord), "max-record-size", "limit on the `SIZE` of one record or selected node")
	flags.Var(flagvalue.Count(&limits.MaxDepth, scan.DefaultMaxDepth), "max-depth", "limit on the nesting of a record, in `LEVELS`")
	flags.StringVar(&o.rejects, "rejects", "", "keep every bad and late record, and every match that the output refuses, in `FILE`")

	flags.BoolVar(&o.sources.Live, "live", false, "let time go on while standard input is quiet")
	flags.BoolVar(&o.sources.Follow, "follow", false, "wait for more at the end of each file, and follow it through rotation")
	flags.StringVar(&o.sources.Listen, "listen", "", "take events by HTTP POST on `[HOST:]PORT`; the host is loopback unless given")
	flags.Var(flagvalue.Noted(flagvalue.Duration(&o.clock.Idle), &o.clock.FixedIdle), "idle",
		"let time go on without a live input once it has been quiet for `D` (default 5s, or more if it has been slower)")
	flags.Var(flagvalue.Noted(flagvalue.DurationOr(&o.clock.MaxJump, defaultMaxJump), &o.clock.FixedJump), "max-jump",
		"limit on how far a live record may be dated ahead, `D`; 0 is none; unless given, a lone one may not be ahead of this machine's clock")
	flags.StringVar(&o.metrics, "metrics", "", "serve /metrics and /healthz on `[HOST:]PORT`")
	o.Security.Register(flags)
}

// RegisterMatcher defines the flags of the matcher itself.
func (o *Options) RegisterMatcher(flags *pflag.FlagSet) {
	flags.StringArrayVar(&o.params, "param", nil, "with `NAME=VALUE`, set a PARAM of the queries")
	flags.StringArrayVar(&o.sets, "set", nil, "with `NAME=FILE`, read a SET or TABLE of the queries from a file")
	flags.Var(flagvalue.Count(&o.matcher.MaxRunsPerKey, runtime.DefaultMaxRunsPerKey), "max-runs-per-key", "limit on the open `RUNS` of one key")
	flags.Var(flagvalue.Count(&o.matcher.MaxRuns, runtime.DefaultMaxRuns), "max-runs", "limit on all open `RUNS`")
	flags.Var(flagvalue.Count(&o.matcher.MaxHeld, runtime.DefaultMaxHeld), "max-held", "limit on the `EVENTS` held in closures, for --lateness or for --sort")
}

// MatcherOptions returns the options that the flags give a matcher.
func (o *Options) MatcherOptions() runtime.Options { return o.matcher }

// WantsReport says whether the flags ask for a program that has a Reporter.
func (o *Options) WantsReport() bool { return o.report != "" }

// WantsKeys says whether they ask for one that prints each match's key.
func (o *Options) WantsKeys() bool { return live.WantsKeys(o.out) }

// Bindings lists what a program reads, given these flags and some arguments.
func (o *Options) Bindings(p *Program, args []string) ([]source.Binding, error) {
	flags := o.sources
	flags.LeaveOut = o.isOwnFile
	return source.Bind(p.Inputs, func(input string) bool { return p.NewDecoder(input) != nil }, args, flags)
}

// isOwnFile reports whether a file in a folder of inputs is a query file, that of a set, or one that the program writes.
func (o *Options) isOwnFile(path string) bool {
	own := []string{o.out, o.rejects, o.report, o.state}
	for _, f := range o.setFiles {
		own = append(own, f.path)
	}
	return filepath.Ext(path) == ".ceq" || slices.ContainsFunc(own, func(own string) bool {
		rotated := filepath.Dir(own) + string(filepath.Separator) + filepath.Base(path)
		return own != "" && (source.SamePath(strings.TrimSuffix(strings.TrimSuffix(path, ".new"), ".lock"), own) ||
			source.SamePath(path, rotated) && follow.RotatedNames(filepath.Base(own)).MatchString(filepath.Base(path)))
	})
}

// NetworkPackages lists the packages under host that a program imports to reach the network.
var NetworkPackages = []string{"kafka", "mqtt", "nats", "web"}

// Links returns those of NetworkPackages that the flags, the inputs and the declared addresses need.
func (o *Options) Links(args []string, declared []Input) (links []string) {
	if o.metrics != "" {
		links = append(links, "web")
	}
	for _, text := range append(source.Addresses(declared, args, o.sources), o.out) {
		if a, err := live.Parse(text); err == nil {
			links = append(links, a.Package())
		}
	}
	slices.Sort(links)
	return slices.Compact(links)
}
