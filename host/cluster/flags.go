package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/cepgen/cepgen/host"
	"github.com/cepgen/cepgen/host/flagvalue"
	"github.com/cepgen/cepgen/host/live"
)

// Role is what a process does in a cluster. It is the first argument of a cluster's program.
type Role string

// The roles.
const (
	Agent    Role = "agent"
	Worker   Role = "worker"
	Tail     Role = "tail"
	Status   Role = "status"
	Submit   Role = "submit"
	Withdraw Role = "withdraw"
	Together Role = "run" // an agent, workers and a tail, against a server that nobody else uses
)

// AddressVariable is the environment variable that stands in for --nats, which other users can see.
const AddressVariable = "CEPGEN_NATS"

// MostWorkers bounds run --cluster.
const MostWorkers = 64

// Flags holds the flags of every role.
type Flags struct {
	Host    host.Options
	Workers int // of Together

	address, namespace string

	agents               []string
	partitions, replicas int

	name          string
	filter        bool
	agentTimeout  time.Duration
	snapshotEvery time.Duration
	keepMatches   time.Duration
	metrics       string
	untilDrained  bool
	onlyNew       bool
	asJSON        bool

	allow      []string
	startEmpty []string
	zone       *time.Location
	tails      bool
	// A supervisor gives these to its child.
	version int
	takes   []string
	process string
}

// The flags of a supervisor's child.
const (
	versionFlag = "submitted-version"
	takeFlag    = "take"
	processFlag = "process"
)

func (f *Flags) registerSupervised(flags *pflag.FlagSet) {
	flags.IntVar(&f.version, versionFlag, 0, "")
	flags.StringArrayVar(&f.takes, takeFlag, nil, "")
	flags.StringVar(&f.process, processFlag, "", "")
	for _, name := range []string{versionFlag, takeFlag, processFlag} {
		flags.Lookup(name).Hidden = true
	}
}

// Register defines the flags of a role.
func (f *Flags) Register(role Role, flags *pflag.FlagSet) {
	f.namespace, f.filter, f.snapshotEvery = defaultNamespace, true, defaultSnapshotEvery
	if role == Together {
		f.Host.Register(flags)
		flags.Var(flagvalue.Between(&f.Workers, 0, 1, MostWorkers), "cluster", "run as a cluster of `N` workers, on an embedded server")
		f.registerPartitions(flags)
		return
	}
	flags.StringVar(&f.address, "nats", "", "the `URL` of the NATS server, or several with commas; "+AddressVariable+" can hold it instead")
	usage := "the `NAME` of the deployment, where several share the servers"
	if role == Agent || role == Worker {
		usage += "; with no rule files, * serves every one"
	}
	flags.StringVar(&f.namespace, "namespace", f.namespace, usage)
	if role != Status && role != Withdraw {
		flags.StringSliceVar(&f.agents, "agents", nil, "the `NAMES` of all the agents; of equal times, the first one's event comes first")
		f.registerPartitions(flags)
		flags.Var(flagvalue.Between(&f.replicas, 0, 1, 5), "replicas", "keep `N` copies of each stream of a new deployment (default 3 on a cluster of servers, or else 1)")
	}
	switch role {
	case Agent:
		flags.StringVar(&f.name, "name", "", "the agent's `NAME`, under which it resumes")
		flags.BoolVar(&f.filter, "filter", f.filter, "send only events that some query can use; --filter=false gives the same matches")
		flags.StringArrayVar(&f.allow, "allow", nil, "open the addresses in submitted rules that start with all the parts of `PREFIX`: an address or a folder")
		f.Host.RegisterInputs(flags)
		matcher := pflag.NewFlagSet("", pflag.ContinueOnError)
		f.Host.RegisterMatcher(matcher)
		held := matcher.Lookup("max-held")
		held.Usage = "limit on the `EVENTS` held for --sort"
		flags.AddFlag(held)
		return
	case Worker:
		flags.Var(flagvalue.Duration(&f.agentTimeout), "agent-timeout", fmt.Sprintf(
			"let time go on without any agent that has held back the others for `D` (default %v, but one that is down and can read its input again is waited for)", DefaultAgentTimeout))
		flags.Var(flagvalue.DurationOr(&f.snapshotEvery, f.snapshotEvery), "checkpoint-every", "store each partition's runs at least every `D`, so that its input can be deleted")
		flags.Var(flagvalue.Duration(&f.keepMatches), "keep-matches", "delete matches from JetStream once they are `D` old (default never)")
		flags.Var(flagvalue.Zone(new(*time.Location)), "timezone", "the `ZONE` of hour, weekday and WITHIN EACH (default UTC)")
		flags.StringVar(&f.metrics, "metrics", "", "serve /metrics and /healthz on `[HOST:]PORT`")
		f.Host.RegisterMatcher(flags)
	case Tail:
		flags.BoolVar(&f.untilDrained, "until-drained", false, "exit once every agent has finished with --drain, and all its input is matched")
		flags.BoolVar(&f.onlyNew, "new", false, "print only the matches from now on")
	case Submit:
		flags.StringSliceVar(&f.startEmpty, "start-empty", nil, "drop the runs of these `QUERIES` if they cannot carry over; * is all")
		flags.Var(flagvalue.Zone(&f.zone), "timezone", "the `ZONE` of hour, weekday and WITHIN EACH (default UTC)")
		flags.BoolVar(&f.tails, "tail", false, "go on to print the matches, until the rules are withdrawn or every agent has drained")
	case Status:
		flags.BoolVar(&f.asJSON, "json", false, "print one JSON object")
	}
	f.Host.Security.Register(flags)
	if role != Worker {
		_ = flags.MarkHidden("token-file") // it is for listeners
	}
}

// CheckRun finds flags of run that do not go with --cluster, or without it.
func (f *Flags) CheckRun(flags *pflag.FlagSet) error {
	switch {
	case f.Workers == 0 && flags.Changed("partitions"):
		return errors.New("--partitions needs --cluster N")
	case f.Workers > 0 && flags.Changed("state"):
		return errors.New("--cluster keeps nothing once it ends, so it cannot go with --state; the commands server, agent, worker and tail resume")
	case f.Workers > 0 && flags.Changed("watch"):
		return errors.New("--watch changes the rules of one process, so it cannot go with --cluster; submit changes those of a cluster")
	case f.Workers > 0 && flags.Changed("report"):
		return errors.New("--report follows the matcher of one process, so it cannot go with --cluster")
	}
	return nil
}

func (f *Flags) registerPartitions(flags *pflag.FlagSet) {
	flags.Var(flagvalue.Between(&f.partitions, 0, 1, mostPartitions), "partitions",
		fmt.Sprintf("divide the keys of a new deployment into `N` partitions (default %d)", defaultPartitions))
}

// Check finds what is wrong with the flags and the inputs, without a connection.
func (f *Flags) Check(role Role, inputs []string, hasRules bool) error {
	const longestName = 64
	f.address = cmp.Or(f.address, os.Getenv(AddressVariable))
	switch {
	case f.address == "":
		return errors.New("name the server with --nats URL, such as nats://127.0.0.1:4222; cepgen server starts one")
	case f.namespace == everyNamespace && (hasRules || role != Agent && role != Worker && role != Status):
		return errors.New("--namespace '*' is for status, and for a worker or an agent with no rule files")
	case f.allow != nil && hasRules && f.version == 0:
		return errors.New("--allow is for submitted rules, so it cannot go with rule files")
	case f.namespace != everyNamespace && !validNamespace.MatchString(f.namespace):
		return fmt.Errorf("--namespace %q: want up to 64 lower-case letters, digits and hyphens", f.namespace)
	case len(inputs) > 0 && role != Agent && role != Together:
		return fmt.Errorf("only an agent takes inputs, and %s was given %s", role, live.Show(inputs[0]))
	case role == Agent && f.name == "":
		return errors.New("an agent needs a --name, under which it resumes")
	case role == Agent && f.agents != nil && !slices.Contains(f.agents, f.name):
		return fmt.Errorf("--agents must include this agent, %s", f.name)
	case len(f.name) > longestName || strings.Contains(f.name, ","):
		return fmt.Errorf("--name %q: want up to %d bytes, and no comma", f.name, longestName)
	case f.agents != nil && len(f.agents) == 0:
		return errors.New("--agents names no agent")
	}
	if _, err := parseServers(f.address); err != nil {
		return err
	}
	for i, name := range f.agents {
		if name == "" || len(name) > longestName || slices.Contains(f.agents[:i], name) {
			return fmt.Errorf("--agents: want different names of 1 to %d bytes, and not %q", longestName, name)
		}
	}
	return nil
}

// A setting's name and value together spell its flag.
const (
	zoneSetting    = "timezone "
	paramSetting   = "param "
	generalSetting = "general "
	setSetting     = "set "
)

// settings returns the flags that were given, and that every worker must then have.
func settings(flags *pflag.FlagSet, t *Topology) map[string]string {
	given := map[string]string{}
	if flags.Changed("timezone") && t.ReadsZone {
		given[zoneSetting] = flags.Lookup("timezone").Value.String()
	}
	params, _ := flags.GetStringArray("param") // only a worker has the flag
	addParams(given, params)
	return given
}

func addParams(settings map[string]string, assignments []string) {
	for _, assignment := range assignments {
		name, value, _ := strings.Cut(assignment, "=")
		settings[paramSetting+name+"="] = value
	}
}

func addSet(settings map[string]string, name, digest string) {
	settings[setSetting+name+"="] = "entries with the digest " + digest
}

func setParams(e Engine, settings map[string]string) error {
	for name, value := range settings {
		name, isParam := strings.CutPrefix(name, paramSetting)
		if setter, ok := e.(interface{ SetParam(name, text string) error }); ok && isParam {
			if err := setter.SetParam(strings.TrimSuffix(name, "="), value); err != nil {
				return fmt.Errorf("--param: %w", err)
			}
		}
	}
	return nil
}
