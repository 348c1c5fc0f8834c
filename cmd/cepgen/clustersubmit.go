package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/cepgen/cepgen"
	"github.com/cepgen/cepgen/codegen/distribute"
	"github.com/cepgen/cepgen/compiler"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/host"
	"github.com/cepgen/cepgen/host/cluster"
	"github.com/cepgen/cepgen/internal/buildcache"
	"github.com/cepgen/cepgen/internal/command"
	"github.com/cepgen/cepgen/internal/edits"
	"github.com/cepgen/cepgen/nfa"
	"github.com/cepgen/cepgen/nfa/topology"
	"github.com/cepgen/cepgen/runtime/param"
)

// noGoCode is where submitted rules are compiled: in no package, and with no IMPORT.
var noGoCode = compiler.Site{NoImports: "submitted rules cannot IMPORT, since no Go code travels with them; start workers and agents with these files instead"}

func newSubmitCommand() *cobra.Command {
	var (
		flags        command.RuleFlags
		options      cluster.Flags
		params, sets []string
	)
	cmd := &cobra.Command{
		Use:   "submit FILE.ceq... --nats URL",
		Short: "Give rules to a running cluster, or change those that it has",
		Long: `Submit checks the rules, has every worker and agent that was started with no rule files build them,
and returns once they are in force. Sets and tables go with them.

A second submit replaces the rules between two events, and open runs carry over. If some cannot, it
names their queries and changes nothing, until --start-empty agrees to drop them.

The exit status is 0 if all is well; 1 if the rules are in force, but no agent supplies one of their
inputs; and 2 if nothing has changed.`,
		Example: `  cepgen submit rules.ceq --nats nats://127.0.0.1:4222 --tail
  cepgen submit rules.ceq --nats nats://127.0.0.1:4222 --param limit=20 --set blocked=today.txt
  cepgen submit rules.ceq --nats nats://127.0.0.1:4222 --namespace fraud --start-empty Takeover`,
		Args:              needQueryFile,
		ValidArgsFunction: completeQueryFiles,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := options.Check(cluster.Submit, nil, true); err != nil {
				return usageError(cmd, err)
			}
			r, err := readRules(&flags, args, cmd.ErrOrStderr())
			if err != nil {
				return err
			}
			r.Options.Site, r.Share = noGoCode, true
			if err := r.Check(cmd.ErrOrStderr()); err != nil {
				return err
			}
			proposal, err := r.propose(params, sets, cmd.ErrOrStderr())
			if err != nil {
				return err
			}
			return asRole(func(ctx context.Context) (int, error) {
				return options.Submit(ctx, func(before *cluster.Submission, mayStartEmpty func(string) bool) (*cluster.Proposal, error) {
					return proposal, r.succeed(before, mayStartEmpty, proposal)
				}, cmd.OutOrStdout(), cmd.ErrOrStderr())
			})
		},
	}
	cmd.Flags().StringArrayVar(&params, "param", nil, "with `NAME=VALUE`, set a PARAM of the queries")
	cmd.Flags().StringArrayVar(&sets, "set", nil, "with `NAME=FILE`, read a SET or TABLE of the queries from a file")
	options.Register(cluster.Submit, cmd.Flags())
	flags.Register(cmd.Flags())
	_ = cmd.Flags().MarkHidden("package-dir")
	return cmd
}

func newWithdrawCommand() *cobra.Command {
	var options cluster.Flags
	cmd := &cobra.Command{
		Use:   "withdraw --nats URL",
		Short: "Stop the rules that were submitted to a cluster",
		Long: `Withdraw has the agents stop reading, and the workers match what has been sent. Open runs are then
dropped. The matches stay, and the workers and agents wait for the next submit.`,
		Example:           "  cepgen withdraw --nats nats://127.0.0.1:4222 --namespace fraud",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := options.Check(cluster.Withdraw, nil, false); err != nil {
				return usageError(cmd, err)
			}
			return options.Withdraw(cmd.Context(), cmd.ErrOrStderr())
		},
	}
	options.Register(cluster.Withdraw, cmd.Flags())
	return cmd
}

// asRole runs a role in this process, as a generated program would.
func asRole(run func(context.Context) (int, error)) error {
	signal.Ignore(syscall.SIGPIPE)
	status, err := run(host.StopContext())
	if err == nil && status != host.ExitOK {
		return command.Status(status)
	}
	return err
}

// propose gathers all of a submission that does not depend on the rules before.
func (r *rules) propose(params, sets []string, stderr io.Writer) (*cluster.Proposal, error) {
	o := r.Options
	p := &cluster.Proposal{Params: params, Digests: map[string]string{}}
	p.Limits = cluster.Limits{Size: o.MaxSize, Depth: o.MaxDepth, Queries: o.MaxQueries, Repeat: o.MaxRepeat, And: o.MaxAnd}
	for i, source := range r.Sources {
		name := oddInName.ReplaceAllString(filepath.Base(source.Name), "_") // the rest means nothing elsewhere
		if slices.ContainsFunc(p.Sources, func(other cluster.Source) bool { return other.Name == name }) {
			name = fmt.Sprint(i+1, "-", name)
		}
		p.Sources = append(p.Sources, cluster.Source{Name: name, Text: []byte(source.Text)})
	}
	declared, reads := r.inputsRead()
	for _, name := range reads {
		if at := slices.IndexFunc(declared, func(in host.Input) bool { return in.Name == name }); at >= 0 {
			p.Inputs = append(p.Inputs, declared[at])
		} else {
			p.Inputs = append(p.Inputs, host.Input{})
		}
	}
	if err := checkParams(r.Program.Params, params); err != nil {
		return nil, err
	}
	contents, err := r.ReadSets(sets, stderr)
	for i, content := range contents {
		name := r.Program.Sets[i].Name
		p.Sets, p.Entries, p.Digests[name] = append(p.Sets, name), append(p.Entries, content.Entries()), content.Digest()
	}
	return p, err
}

// inputsRead returns the `in` statements, and the names of those that supply events. The EVENT declarations have none.
func (r *rules) inputsRead() (declared []host.Input, reads []string) {
	for _, e := range r.Program.Events {
		name := ""
		if e.Input != nil {
			name = e.Input.Name
		}
		if e.Query == nil && (e.Input == nil || e.Input.Query == nil) && !slices.Contains(reads, name) {
			reads = append(reads, name)
		}
	}
	return r.declaredInputs(), reads
}

func only[T any](parse func(string) (T, error)) func(string) error {
	return param.From(parse, func(T) {})
}

var paramChecks = map[ir.Kind]func(string) error{
	ir.Int: only(param.Int), ir.Float: only(param.Float), ir.String: only(param.String), ir.Bool: only(param.Bool),
	ir.IP: only(param.IP), ir.Time: only(param.Time), ir.Duration: only(param.Duration),
}

// checkParams refuses what a worker's matcher would.
func checkParams(declared []*ir.Param, assignments []string) error {
	setters := param.Setters{}
	for _, p := range declared {
		setters[p.Name] = paramChecks[p.Type().Kind]
	}
	for _, assignment := range assignments {
		name, text, assigns := strings.Cut(assignment, "=")
		if !assigns {
			return fmt.Errorf("--param %s: write it as NAME=VALUE", assignment)
		} else if len(declared) == 0 {
			return errors.New("--param: the queries declare no PARAM")
		} else if err := setters.Set(name, text); err != nil {
			return fmt.Errorf("--param: %w", err)
		}
	}
	return nil
}

// succeed completes a proposal with how its queries are grouped, and with what becomes of the old ones.
func (r *rules) succeed(before *cluster.Submission, mayStartEmpty func(string) bool, p *cluster.Proposal) error {
	plan := topology.Build(r.Program)
	p.General = r.General
	if before != nil {
		old, oldPlan, err := compileSubmission(before)
		if err != nil {
			return fmt.Errorf("the rules in force: %w", err)
		}
		plan = r.follow(old, oldPlan, mayStartEmpty, p)
	}
	p.Lineages, p.Fingerprint, p.ReadsZone = plan.Lineages, distribute.Fingerprint(plan, r.spelling()), plan.ReadsZone()
	for _, g := range plan.Groups {
		senders, fromAgents := g.Senders()
		group, names := cluster.Group{Keyed: g.Keyed, FromAgents: fromAgents}, []string(nil)
		for _, sender := range senders {
			group.FromGroups = append(group.FromGroups, sender.Index)
		}
		for _, q := range g.Queries {
			names = append(names, q.Name)
		}
		p.Groups, p.Queries, p.Ancestors = append(p.Groups, group), append(p.Queries, names), append(p.Ancestors, g.Ancestor())
	}
	return nil
}

func (r *rules) follow(old *rules, oldPlan *topology.Plan, mayStartEmpty func(string) bool, p *cluster.Proposal) *topology.Plan {
	was := old.automaton()
	members, groups := map[string]*nfa.Member{}, map[*ir.Query]int{}
	for _, m := range was.Members {
		members[m.Query.Name] = m
	}
	for _, g := range oldPlan.Groups {
		for _, q := range g.Queries {
			groups[q] = g.Index
		}
	}
	changes := edits.CompareDivided(was, r.automaton())
	plan, moves := topology.Follow(oldPlan, r.Program, func(query string) bool { return !members[query].HasState() })
	for _, c := range changes {
		at := slices.IndexFunc(moves, func(m topology.Move) bool { return m.Query == c.Query })
		if at >= 0 && c.Outcome != edits.StartsEmpty {
			c.Reason = moves[at].Reason
		}
		switch {
		case c.Outcome == edits.Removed && c.HadRuns:
			p.Notes = append(p.Notes, c.Query+" is gone, so any runs that it had are dropped")
		case c.Outcome == edits.StartsEmpty || at >= 0 && c.HadRuns:
			q := members[c.Query].Query
			p.Losses = append(p.Losses, cluster.Loss{Query: c.Query, Reason: c.Reason, Group: groups[q], History: len(q.Histories) > 0})
			p.Notes = append(p.Notes, fmt.Sprintf("%s starts empty: %s", c.Query, c.Reason))
		case c.HadRuns && (c.Outcome == edits.MayKeep || slices.Contains(old.General, c.Query)) && !mayStartEmpty(c.Query) && !slices.Contains(p.General, c.Query):
			p.General = append(p.General, c.Query)
			p.Notes = append(p.Notes, fmt.Sprintf("%s has the general strategy, which is slower but holds all its old runs; --start-empty %[1]s drops those that the fast one cannot", c.Query))
		case at >= 0:
			p.Notes = append(p.Notes, fmt.Sprintf("%s has no runs to lose, but forgets what it has seen: %s", c.Query, c.Reason))
		}
	}
	return plan
}

// oddInName is kept out of a submitted file's name, which goes into generated code.
var oddInName = regexp.MustCompile(`[^\pL\pN._-]`)

// compileSubmission reads no file, and no Go package.
func compileSubmission(s *cluster.Submission) (*rules, *topology.Plan, error) {
	l := s.Limits
	r := &rules{lineages: s.Lineages, Rules: &command.Rules{
		Share: true, General: s.General, Options: compiler.Options{MaxSize: l.Size, MaxDepth: l.Depth, MaxQueries: l.Queries, MaxRepeat: l.Repeat, MaxAnd: l.And, Site: noGoCode},
	}}
	for _, source := range s.Sources {
		r.Sources = append(r.Sources, compiler.Source{Name: oddInName.ReplaceAllString(source.Name, "_"), Text: string(source.Text)})
	}
	var said strings.Builder
	if r.Check(&said) != nil {
		return nil, nil, errors.New(strings.TrimSpace(said.String()))
	}
	r.forCluster()
	plan := r.topology()
	if own := distribute.Fingerprint(plan, r.spelling()); own != s.Fingerprint {
		return nil, nil, fmt.Errorf("this cepgen (%s) divides the rules otherwise than the one that submitted them; use one release", command.Version())
	}
	return r, plan, nil
}

// buildSubmission is a supervisor's cluster.Builder. No submission may end the process, which runs other rules.
func buildSubmission(ctx context.Context, s *cluster.Submission) (built *cluster.Built, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("this is a fault in cepgen: %v\n%s", fault, debug.Stack())
		}
	}()
	r, _, err := compileSubmission(s)
	if err != nil {
		return nil, err
	}
	cache, err := buildcache.Open(cepgen.Sources())
	if err != nil {
		return nil, err
	}
	inputs := []string{"submitted", s.Fingerprint, strings.Join(s.General, ",")}
	for _, source := range r.Sources {
		inputs = append(inputs, source.Name, source.Text)
	}
	built = new(cluster.Built)
	built.Inputs, built.Reads = r.inputsRead()
	built.Path, err = cache.ProgramInTurn(ctx, inputs, r.mainPackage)
	return built, err
}
