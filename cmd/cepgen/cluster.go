package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/cepgen/cepgen/codegen/distribute"
	"github.com/cepgen/cepgen/host"
	"github.com/cepgen/cepgen/host/cluster"
	"github.com/cepgen/cepgen/internal/buildcache"
	"github.com/cepgen/cepgen/internal/command"
	"github.com/cepgen/cepgen/nfa/topology"
)

func newClusterCommands() []*cobra.Command {
	return []*cobra.Command{
		newServerCommand(),
		newRoleCommand(cluster.Agent, &cobra.Command{
			Use:   "agent [FILE.ceq...] --nats URL --name NAME [INPUT...]",
			Short: "Read inputs at their source, and send what the queries need to a cluster",
			Long: `An agent reads its inputs as run does, and sends the events and fields that the queries can use
to JetStream. It keeps its place there, so the same command resumes after any stop.

It exits when its files end. With --drain it then marks its input as finished, for good.
Where there are several agents, give each the same --agents. With --in, it reads only the inputs named.

With no rule files it runs what is submitted. Of the addresses in those rules, it opens only those that
an --allow covers.`,
			Example: `  cepgen agent rules.ceq --nats nats://127.0.0.1:4222 --name web events.jsonl --drain
  cepgen agent rules.ceq --nats nats://127.0.0.1:4222 --name web1 --agents web1,web2 auth.log --follow
  cepgen agent streams.ceq --nats nats://127.0.0.1:4222 --name bank --agents bank,shop --in logins=logins.xml
  cepgen agent --nats nats://127.0.0.1:4222 --name edge --namespace '*' --allow https://feeds.example.org/xml`,
			ValidArgsFunction: completeRulesThenInputs,
		}),
		newRoleCommand(cluster.Worker, &cobra.Command{
			Use:   "worker [FILE.ceq...] --nats URL",
			Short: "Match a share of a cluster's events",
			Long: `A worker runs the queries on its share of the partitions, and writes the matches to JetStream.
Workers keep nothing of their own: start or stop any number, at any time.
With no rule files, a worker runs what is submitted.`,
			Example: `  cepgen worker rules.ceq --nats nats://127.0.0.1:4222
  cepgen worker rules.ceq --nats nats://127.0.0.1:4222 --metrics 9090 --agent-timeout 5m
  cepgen worker --nats nats://127.0.0.1:4222 --namespace '*'`,
			ValidArgsFunction: completeQueryFiles,
		}),
		newRoleCommand(cluster.Tail, &cobra.Command{
			Use:   "tail [FILE.ceq...] --nats URL",
			Short: "Print the matches of a cluster",
			Long: `Tail prints every match that the cluster holds, as run does, and then waits for more.
A query's matches for one key are in order; those of different keys may come in any order.`,
			Example: `  cepgen tail rules.ceq --nats nats://127.0.0.1:4222 --until-drained
  cepgen tail rules.ceq --nats nats://127.0.0.1:4222 --new`,
			ValidArgsFunction: completeQueryFiles,
		}),
		newSubmitCommand(),
		newWithdrawCommand(),
		newStatusCommand(),
	}
}

// newRoleCommand completes a command that builds the cluster's program, and becomes it. With no rule files, it takes the role itself.
func newRoleCommand(role cluster.Role, cmd *cobra.Command) *cobra.Command {
	var (
		flags     command.RuleFlags
		options   cluster.Flags
		forwarded []string
	)
	forwardFlags(cmd, func(set *pflag.FlagSet) { options.Register(role, set) }, &forwarded)
	flags.Register(cmd.Flags())
	flags.Share = true
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		queryFiles, inputs := splitArguments(args)
		if named, others := splitByExtension(args); named == nil && role == cluster.Agent && (len(args) == 0 || !compiles(&flags, args[0])) {
			queryFiles, inputs = nil, others
		}
		if err := options.Check(role, inputs, len(queryFiles) > 0); err != nil {
			return usageError(cmd, err)
		}
		if len(queryFiles) == 0 {
			return asRole(func(ctx context.Context) (int, error) {
				if role == cluster.Tail {
					return options.Tail(ctx, cmd.OutOrStdout(), cmd.ErrOrStderr())
				}
				return options.Supervise(ctx, role, forwarded, inputs, buildSubmission, cmd.ErrOrStderr())
			})
		}
		r, err := loadRules(&flags, queryFiles, cmd.ErrOrStderr())
		if err != nil {
			return err
		}
		r.forCluster()
		path, err := cachedProgram(cmd, r)
		if err != nil {
			return err
		}
		return becomeProgram(path, roleArguments(role, forwarded, inputs))
	}
	return cmd
}

// compiles tells a query file whose name has another ending from an agent's first input.
func compiles(flags *command.RuleFlags, path string) bool {
	const largest = 1 << 20 // a long log would take seconds to fail
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > largest {
		return false
	}
	r, err := flags.Load([]string{path}, io.Discard)
	return err == nil && len(r.Program.Queries) > 0
}

func roleArguments(role cluster.Role, flags, inputs []string) []string {
	args := append([]string{string(role)}, flags...)
	return append(append(args, "--"), inputs...)
}

func newStatusCommand() *cobra.Command {
	var (
		flags   command.RuleFlags
		options cluster.Flags
	)
	cmd := &cobra.Command{
		Use:   "status [FILE.ceq...] --nats URL",
		Short: "Show a cluster's agents, partitions, owners and lag",
		Long: `Status shows how far each agent and each partition has come, and who runs it. Given query files,
it also checks that the cluster runs those. With no --namespace, it shows every one.

The exit status is 0 if all is well; 1 if it lists a problem; and 2 if it cannot tell.`,
		Example: `  cepgen status --nats nats://127.0.0.1:4222
  cepgen status rules.ceq --nats nats://127.0.0.1:4222 --json`,
		ValidArgsFunction: completeQueryFiles,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := options.Check(cluster.Status, nil, len(args) > 0); err != nil {
				return usageError(cmd, err)
			}
			var expected func(map[string]int) string
			if len(args) > 0 {
				r, err := loadRules(&flags, args, cmd.ErrOrStderr())
				if err != nil {
					return err
				}
				expected = func(lineages map[string]int) string {
					return distribute.Fingerprint(topology.BuildApart(r.Program, lineages), r.spelling())
				}
			}
			status, err := options.PrintStatus(cmd.Context(), expected, expected != nil || cmd.Flags().Changed("namespace"), cmd.OutOrStdout())
			if err == nil && status != host.ExitOK {
				return command.Status(status)
			}
			return err
		},
	}
	options.Register(cluster.Status, cmd.Flags())
	flags.Register(cmd.Flags())
	return cmd
}

// forCluster asks for one program that serves every role, whatever its flags.
func (r *rules) forCluster() { r.clustered, r.links = true, host.NetworkPackages }

func (r *rules) topology() *topology.Plan { return topology.BuildApart(r.Program, r.lineages) }

// spelling is the same for rules that differ only in comments, spacing and the names of their files.
func (r *rules) spelling() string {
	var text strings.Builder
	for _, spelling := range r.Program.Spellings {
		fmt.Fprintln(&text, spelling)
	}
	if r.Program.Go != nil {
		text.WriteString(r.Program.Go.Print)
	}
	return text.String()
}

// addCluster gives a program the roles of a cluster, if it is to have those.
func (r *rules) addCluster(files buildcache.Files) error {
	if !r.clustered {
		return nil
	}
	more, err := distribute.Generate(r.topology(), r.spelling(), r.Strategies())
	maps.Copy(files, more)
	return err
}
