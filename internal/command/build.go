package command

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"go/token"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"github.com/cepgen/cepgen/codegen"
	"github.com/cepgen/cepgen/compiler"
	"github.com/cepgen/cepgen/nfa"
)

// BuildHelp says what Build does.
const BuildHelp = `Build compiles the query files into one Go file. For rules.ceq that is rules_ceq.go beside it, in
that folder's package, or in main if there is none. A failed build leaves the old file as it was.`

// BuildFlags say which Go file to generate.
type BuildFlags struct {
	RuleFlags
	output string
	naming codegen.Options
	check  bool
}

// RegisterOutput adds the flags that are about the Go file.
func (f *BuildFlags) RegisterOutput(flags *pflag.FlagSet) {
	flags.SortFlags = false
	flags.StringVarP(&f.output, "output", "o", "", "write the Go source to `FILE`, or to standard output for -")
	flags.StringVar(&f.naming.Package, "package", "", "the `NAME` of the generated file's package")
	flags.StringVar(&f.naming.Prefix, "prefix", "", "start every generated name with `NAME`, so that matchers can share a package")
	flags.BoolVar(&f.check, "check", false, "write nothing, and fail if the Go file is stale")
}

// RegisterRules adds the flags that are about the rules.
func (f *BuildFlags) RegisterRules(flags *pflag.FlagSet) {
	f.Sigma.Register(flags)
	f.RegisterShare(flags)
	f.Register(flags)
}

// Validate finds mistakes of usage.
func (f *BuildFlags) Validate() error {
	switch name, prefix := f.naming.Package, f.naming.Prefix; {
	case f.check && f.output == "-":
		return errors.New("--check needs a file to compare, not -o -")
	case name != "" && (!token.IsIdentifier(name) || name == "_"):
		return fmt.Errorf("--package %q is not a Go package name", name)
	case prefix != "" && (!token.IsIdentifier(prefix) || !token.IsExported(prefix)):
		return fmt.Errorf("--prefix %q is not a Go name that starts with a capital letter, such as Fraud", prefix)
	}
	return nil
}

// Build generates the Go file of the query files.
func (f *BuildFlags) Build(queryFiles []string, stdout, stderr io.Writer) error {
	path := OutputPath(f.output, append(queryFiles, sigmaSource)[0])
	if err := f.chooseSite(path); err != nil {
		return err
	}
	r, err := f.Load(queryFiles, stderr)
	if err != nil {
		return err
	}
	if err := r.BuildSetsIn(stderr); err != nil {
		return err
	}
	source, err := codegen.Generate(nfa.Build(r.Program, r.Strategies()), f.naming)
	switch {
	case err != nil:
	case f.check:
		err = checkFresh(path, source, stderr)
	case path == "-":
		_, err = stdout.Write(source)
	default:
		err = writeSource(path, source)
	}
	return AfterRefusals(r.Refused, err)
}

// chooseSite tells the compiler which package the generated file joins.
func (f *BuildFlags) chooseSite(path string) (err error) {
	site := &f.Limits.Site
	if f.naming.Package == "" {
		f.naming.Package, err = packageFor(filepath.Join(cmp.Or(site.Dir, filepath.Dir(path)), filepath.Base(path)))
	}
	if path != "-" {
		*site = compiler.Site{Dir: cmp.Or(site.Dir, filepath.Dir(path)), Output: filepath.Base(path), Package: f.naming.Package, Prefix: f.naming.Prefix}
	}
	return err
}

// OutputPath names the Go file: that of -o, or else one beside the first query file.
func OutputPath(output, queryFile string) string {
	return cmp.Or(output, strings.TrimSuffix(queryFile, filepath.Ext(queryFile))+"_ceq.go")
}

func checkFresh(path string, source []byte, stderr io.Writer) error {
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
	fmt.Fprintf(stderr, "cepgen: %s is %s: run the same command without --check\n", path, state)
	return Partial
}
