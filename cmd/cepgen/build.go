package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/cepgen/cepgen/host"
	"github.com/cepgen/cepgen/internal/buildcache"
	"github.com/cepgen/cepgen/internal/command"
)

type buildFlags struct {
	command.BuildFlags
	exe     string
	cluster bool
}

func newBuildCommand() *cobra.Command {
	var f buildFlags
	cmd := &cobra.Command{
		Use:   "build FILE.ceq...",
		Short: "Generate a matcher in Go, or a standalone program",
		Long: command.BuildHelp + `

With --exe it makes a program instead, which takes the inputs and flags of run and needs no Go.
GOOS and GOARCH choose its platform.`,
		Example: `  cepgen build rules.ceq
  cepgen build events.ceq fraud.ceq -o fraud/matcher_ceq.go --prefix Fraud
  cepgen build rules.ceq --check
  cepgen build rules.ceq --exe detect`,
		Args:              needQueryFile,
		ValidArgsFunction: completeQueryFiles,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := f.validate(cmd.Flags()); err != nil {
				return usageError(cmd, err)
			}
			if f.exe != "" {
				return f.buildExecutable(cmd, args)
			}
			return f.Build(args, cmd.OutOrStdout(), cmd.ErrOrStderr())
		},
	}
	flags := cmd.Flags()
	f.RegisterOutput(flags)
	flags.StringVar(&f.exe, "exe", "", "make a standalone program in `FILE` instead")
	flags.BoolVar(&f.cluster, "cluster", false, "with --exe, make the program of a cluster: agent, worker, tail and status")
	f.RegisterRules(flags)
	return cmd
}

func (f *buildFlags) validate(flags *pflag.FlagSet) error {
	for _, name := range []string{"output", "package", "prefix", "check"} {
		if flags.Changed("exe") && flags.Changed(name) {
			return fmt.Errorf("--%s is for Go source, and does not go with --exe", name)
		}
	}
	switch {
	case flags.Changed("exe") && f.exe == "":
		return errors.New("--exe needs the name of a file")
	case f.cluster && f.exe == "":
		return errors.New("--cluster needs --exe")
	}
	return f.Validate()
}

func (f *buildFlags) buildExecutable(cmd *cobra.Command, queryFiles []string) error {
	r, err := loadRules(&f.RuleFlags, queryFiles, cmd.ErrOrStderr())
	if err != nil {
		return err
	}
	if err := r.BuildSetsIn(cmd.ErrOrStderr()); err != nil {
		return err
	}
	if err := checkExecutableTarget(f.exe); err != nil {
		return err
	}
	refused := r.Refused
	r.Refused = 0 // this command's status tells of them, and not the program's
	r.links, r.keyed, r.clustered, r.report = host.NetworkPackages, true, f.cluster, !f.cluster
	files, err := r.mainPackage()
	if err != nil {
		return err
	}
	return command.AfterRefusals(refused, withCache(cmd, func(ctx context.Context, cache *buildcache.Cache) error {
		executable, err := cache.Executable(ctx, files)
		if err != nil {
			return err
		}
		return command.ReplaceFile(f.exe, executable, 0o777)
	}))
}

// checkExecutableTarget catches "--exe rules.ceq" and the like, where the program's name was left out.
func checkExecutableTarget(path string) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil
	case info.IsDir():
		return fmt.Errorf("--exe %s is a folder: name the program's file", path)
	case slices.Contains([]string{command.QueryExtension, ".go", ".json", ".jsonl", ".csv", ".xml", ".log"}, filepath.Ext(path)):
		return fmt.Errorf("--exe would overwrite %s: name the program's file", path)
	}
	return nil
}
