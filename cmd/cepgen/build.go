package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cepgen/cepgen/codegen"
	"github.com/cepgen/cepgen/compiler"
	"github.com/cepgen/cepgen/host"
	"github.com/cepgen/cepgen/internal/buildcache"
)

type buildFlags struct {
	ruleFlags
	output  string
	naming  codegen.Options
	check   bool
	exe     string
	cluster bool
}

func newBuildCommand() *cobra.Command {
	var f buildFlags
	cmd := &cobra.Command{
		Use:   "build FILE.ceq...",
		Short: "Generate a matcher in Go, or a standalone program",
		Long: `Build compiles the query files into one Go file. For rules.ceq that is rules_ceq.go beside it, in
that folder's package, or in main if there is none. A failed build leaves the old file as it was.

With --exe it makes a program instead, which takes the inputs and flags of run and needs no Go.
GOOS and GOARCH choose its platform.`,
		Example: `  cepgen build rules.ceq
  cepgen build events.ceq fraud.ceq -o fraud/matcher_ceq.go --prefix Fraud
  cepgen build rules.ceq --check
  cepgen build rules.ceq --exe detect

  //go:generate go tool cepgen build rules.ceq`,
		Args:              needQueryFile,
		ValidArgsFunction: completeQueryFiles,
		RunE:              f.build,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVarP(&f.output, "output", "o", "", "write the Go source to `FILE`, or to standard output for -")
	flags.StringVar(&f.naming.Package, "package", "", "the `NAME` of the generated file's package")
	flags.StringVar(&f.naming.Prefix, "prefix", "", "start every generated name with `NAME`, so that matchers can share a package")
	flags.BoolVar(&f.check, "check", false, "write nothing, and fail if the Go file is stale")
	flags.StringVar(&f.exe, "exe", "", "make a standalone program in `FILE` instead")
	flags.BoolVar(&f.cluster, "cluster", false, "with --exe, make the program of a cluster: agent, worker, tail and status")
	f.sigma.register(cmd)
	f.registerShare(cmd)
	f.register(cmd)
	return cmd
}

func (f *buildFlags) build(cmd *cobra.Command, args []string) error {
	if err := f.validate(cmd); err != nil {
		return usageError(cmd, err)
	}
	path := f.outputPath(append(args, sigmaSource)[0])
	if err := f.chooseSite(path); err != nil {
		return err
	}
	r, err := f.load(args, cmd.ErrOrStderr())
	if err != nil {
		return err
	}
	if err := r.buildSetsIn(cmd.ErrOrStderr()); err != nil {
		return err
	}
	refused := r.refused
	r.refused = 0 // this command's status tells of them, and not the program's
	return afterRefusals(refused, f.write(cmd, r, path))
}

func (f *buildFlags) write(cmd *cobra.Command, r *rules, path string) error {
	if r.clustered = f.cluster; f.exe != "" {
		return buildExecutable(cmd, r, f.exe)
	}
	source, err := codegen.Generate(r.automaton(), f.naming)
	switch {
	case err != nil:
		return err
	case f.check:
		return checkFresh(cmd, path, source)
	case path == "-":
		_, err := cmd.OutOrStdout().Write(source)
		return err
	}
	return writeSource(path, source)
}

// chooseSite tells the compiler which package the generated file joins.
func (f *buildFlags) chooseSite(path string) (err error) {
	if f.exe != "" {
		return nil
	}
	site := &f.limits.Site
	if f.naming.Package == "" {
		f.naming.Package, err = packageFor(filepath.Join(cmp.Or(site.Dir, filepath.Dir(path)), filepath.Base(path)))
	}
	if path != "-" {
		*site = compiler.Site{Dir: cmp.Or(site.Dir, filepath.Dir(path)), Output: filepath.Base(path), Package: f.naming.Package, Prefix: f.naming.Prefix}
	}
	return err
}

func (f *buildFlags) validate(cmd *cobra.Command) error {
	flags := cmd.Flags()
	for _, name := range []string{"output", "package", "prefix", "check"} {
		if flags.Changed("exe") && flags.Changed(name) {
			return fmt.Errorf("--%s is for Go source, and does not go with --exe", name)
		}
	}
	switch name, prefix := f.naming.Package, f.naming.Prefix; {
	case flags.Changed("exe") && f.exe == "":
		return errors.New("--exe needs the name of a file")
	case f.cluster && f.exe == "":
		return errors.New("--cluster needs --exe")
	case f.check && f.output == "-":
		return errors.New("--check needs a file to compare, not -o -")
	case name != "" && (!token.IsIdentifier(name) || name == "_"):
		return fmt.Errorf("--package %q is not a Go package name", name)
	case prefix != "" && (!token.IsIdentifier(prefix) || !token.IsExported(prefix)):
		return fmt.Errorf("--prefix %q is not a Go name that starts with a capital letter, such as Fraud", prefix)
	}
	return nil
}

func (f *buildFlags) outputPath(queryFile string) string {
	if f.output != "" {
		return f.output
	}
	return strings.TrimSuffix(queryFile, filepath.Ext(queryFile)) + "_ceq.go"
}

func checkFresh(cmd *cobra.Command, path string, source []byte) error {
	old, err := os.ReadFile(path)
	state := "stale"
	switch {
	case errors.Is(err, fs.ErrNotExist):
		state = "missing"
	case err != nil:
		return err
	case bytes.Equal(bytes.ReplaceAll(old, []byte("\r\n"), []byte("\n")), source): // git may have changed the line ends
		return nil
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "cepgen: %s is %s: run the same command without --check\n", path, state)
	return exitStatus(host.ExitPartial)
}

func buildExecutable(cmd *cobra.Command, r *rules, path string) error {
	if err := checkExecutableTarget(path); err != nil {
		return err
	}
	r.links, r.report = host.NetworkPackages, !r.clustered
	files, err := r.mainPackage()
	if err != nil {
		return err
	}
	return withCache(cmd, func(ctx context.Context, cache *buildcache.Cache) error {
		executable, err := cache.Executable(ctx, files)
		if err != nil {
			return err
		}
		return replaceFile(path, executable, 0o777)
	})
}
