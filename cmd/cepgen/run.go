package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/cepgen/cepgen"
	"github.com/cepgen/cepgen/host/cluster"
	"github.com/cepgen/cepgen/host/reload"
	"github.com/cepgen/cepgen/internal/buildcache"
	"github.com/cepgen/cepgen/internal/command"
)

func newRunCommand() *cobra.Command {
	var (
		flags     command.RuleFlags
		forwarded []string
		options   cluster.Flags
		why       whyFlags
	)
	cmd := &cobra.Command{
		Use:   "run FILE.ceq... [INPUT...]",
		Short: "Print the matches of queries in files or standard input",
		Long: `Run compiles the queries, reads the inputs, and prints each match on one line.

With no input, or -, it reads standard input. Several inputs are merged by time. The format is
detected: JSON, JSON lines, CSV, XML or log lines, gzipped or not. Bad and late records, and a
closing summary, go to standard error.

The exit status is 0 if all is well; 1 if some input was bad or late, or a limit ended runs, and
the rest was processed; and 2 if nothing ran, or the matches could not be written.

An input may also be an http, https, kafka, kafkas, mqtt, mqtts, nats or tls address. With those,
--follow, --listen or --live, time goes on while the input is quiet. With --state, the same command
resumes after any stop, and the file or Kafka topic of --out holds each match once.

On SIGHUP, or with --watch when a file of the rules, sets or tables changes, it changes over to
the new rules between two events. Open runs go on, and rules with an error leave the old ones running.

Compiling needs Go but no network. The program is kept, so the next run starts at once.`,
		Example: `  cepgen run rules.ceq events.jsonl
  cepgen run rules.ceq logins.csv transfers.csv --lateness 30s
  cepgen run rules.ceq export.xml --sort --drain --out matches.jsonl
  cepgen run --sigma sigma/rules sysmon.jsonl --min-level high
  cepgen run rules.ceq events.jsonl --report out.html
  cepgen run rules.ceq events.jsonl --why Takeover --key ann
  cepgen run rules.ceq events.jsonl --cluster 2
  cepgen run streams.ceq --in logins=logins.xml --in payments=payments.xml
  cepgen run rules.ceq auth.log --follow --year 2026 --state auth.state --out matches.jsonl
  cepgen run rules.ceq 'mqtt://localhost/sensors/#' --metrics 9090`,
		Args:              needQueryFile,
		ValidArgsFunction: completeRulesThenInputs,
		RunE: func(cmd *cobra.Command, args []string) error {
			queryFiles, inputs := splitArguments(args)
			if cmd.Flags().Changed("sigma") {
				queryFiles, inputs = splitByExtension(args)
				flags.Sigma.Adopt(forwarded)
			}
			if err := options.CheckRun(cmd.Flags()); err != nil {
				return usageError(cmd, err)
			}
			origin := newOrigin(cmd, &options, append(flags.Sigma.Files(), queryFiles...))
			r, err := readRules(&flags, queryFiles, cmd.ErrOrStderr())
			// Sigma's translation has no warnings, inputs or Go code, so a cached program spares it the seconds of a check.
			if err == nil && (len(queryFiles) > 0 || cmd.Flags().Changed("why")) {
				err = r.Check(cmd.ErrOrStderr())
			}
			if err != nil {
				return err
			}
			forwarded = flags.Sigma.WithoutInlined(forwarded)
			r.links, r.keyed = options.Host.Links(inputs, r.declaredInputs()), options.Host.WantsKeys()
			if r.report = options.Host.WantsReport(); options.Workers > 0 {
				r.forCluster()
			}
			if r.why, err = why.question(cmd, r.Program); err != nil {
				return err
			}
			path, err := cachedProgram(cmd, r)
			if err != nil {
				return err
			}
			if r.clustered {
				return runCluster(cmd, path, forwarded, inputs)
			}
			return origin.start(cmd, reload.Next{Path: path, Args: append(append(forwarded, "--"), inputs...)}, r, flags.Sigma.InlinedFiles())
		},
	}
	cmd.Flags().SortFlags = false
	forwardFlags(cmd, func(set *pflag.FlagSet) { options.Register(cluster.Together, set) }, &forwarded)
	why.register(cmd)
	flags.Sigma.Register(cmd.Flags())
	flags.RegisterShare(cmd.Flags())
	flags.Register(cmd.Flags())
	return cmd
}

// splitArguments takes the names that end in .ceq for query files, or else the first.
func splitArguments(args []string) (queryFiles, inputs []string) {
	if queryFiles, inputs = splitByExtension(args); len(queryFiles) == 0 && len(args) > 0 {
		return args[:1], args[1:]
	}
	return queryFiles, inputs
}

func splitByExtension(args []string) (queryFiles, inputs []string) {
	for _, arg := range args {
		if strings.EqualFold(filepath.Ext(arg), command.QueryExtension) {
			queryFiles = append(queryFiles, arg)
		} else {
			inputs = append(inputs, arg)
		}
	}
	return queryFiles, inputs
}

// forwardFlags gives cmd the flags of a generated program. They are checked here, before
// anything is built, and collected in args as they were written.
func forwardFlags(cmd *cobra.Command, register func(*pflag.FlagSet), args *[]string) {
	register(cmd.Flags())
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		flag.Value = forwardedFlag{flag.Value, flag.Name, args}
		if flag.DefValue == "[]" {
			flag.DefValue = ""
		}
	})
}

type forwardedFlag struct {
	pflag.Value
	name string
	args *[]string
}

func (f forwardedFlag) Set(text string) error {
	*f.args = append(*f.args, "--"+f.name+"="+text)
	return f.Value.Set(text)
}

func cachedProgram(cmd *cobra.Command, r *rules) (path string, err error) {
	inputs := []string{strconv.FormatBool(r.Share), strconv.FormatBool(r.report), strconv.FormatBool(r.clustered), strconv.FormatBool(r.keyed), r.why.String(), r.goPrint(), strings.Join(r.links, " "), strings.Join(r.General, " ")}
	for _, source := range r.Sources {
		inputs = append(inputs, source.Name, source.Text)
	}
	err = withCache(cmd, func(ctx context.Context, cache *buildcache.Cache) error {
		path, err = cache.Program(ctx, inputs, func() (buildcache.Files, error) {
			if err := r.Check(cmd.ErrOrStderr()); err != nil {
				return nil, err
			}
			return r.mainPackage()
		})
		return err
	})
	return path, err
}

// slowBuild is how long a build may take before the user is told what is going on.
const slowBuild = 2 * time.Second

// stopSignals lists the signals that end a build. The go command has a process group of its own, so
// those of a terminal do not reach it.
func stopSignals(ctx context.Context) []os.Signal {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGQUIT}
	if !signal.Ignored(syscall.SIGHUP) && ctx.Value(reloadsKey{}) == nil { // as under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	return signals
}

// withCache calls build, which a signal cancels so that it can tidy up.
func withCache(cmd *cobra.Command, build func(context.Context, *buildcache.Cache) error) error {
	cache, err := buildcache.Open(cepgen.Sources())
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(cmd.Context(), stopSignals(cmd.Context())...)
	defer stop()
	notice := time.AfterFunc(slowBuild, func() {
		if !buildsOnly() {
			fmt.Fprintln(cmd.ErrOrStderr(), "cepgen: compiling; the first time can take 20 seconds or more")
		}
	})
	defer notice.Stop()
	if err := build(ctx, cache); err != nil {
		return err
	}
	return context.Cause(ctx)
}
