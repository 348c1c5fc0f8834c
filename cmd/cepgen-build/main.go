// Cepgen-build is cepgen build alone, less --exe, for go generate. It writes the same Go, and needs no
// network library. See cepgen-build --help.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/pflag"

	"github.com/cepgen/cepgen/internal/command"
)

const name = "cepgen-build"

const help = command.BuildHelp + `

Usage:
  cepgen-build FILE.ceq... [flags]

Example:
  //go:generate go tool cepgen-build rules.ceq

Flags:
`

func main() { os.Exit(command.Exit(build(os.Args[1:], os.Stdout, os.Stderr), os.Stderr)) }

func build(args []string, stdout, stderr io.Writer) error {
	var f command.BuildFlags
	flags := pflag.NewFlagSet(name, pflag.ContinueOnError)
	f.RegisterOutput(flags)
	f.RegisterRules(flags)
	wantsHelp := flags.BoolP("help", "h", false, "print this help")
	wantsVersion := flags.Bool("version", false, "print the version")
	flags.String("exe", "", "")
	flags.Lookup("exe").Hidden = true

	err := flags.Parse(args)
	switch {
	case err != nil:
	case *wantsHelp:
		_, err := io.WriteString(stdout, help+flags.FlagUsages())
		return err
	case *wantsVersion:
		_, err := fmt.Fprintln(stdout, name, command.Version())
		return err
	case flags.Changed("exe"):
		err = errors.New("--exe needs the whole command: cepgen build --exe")
	case flags.NArg() == 0 && !flags.Changed("sigma"):
		err = errors.New("name a query file")
	case flags.NArg() > 1 && flags.Arg(0) == "build":
		err = errors.New(`leave out the word "build"`)
	default:
		err = f.Validate()
	}
	if err != nil {
		return command.UsageError(name, err)
	}
	return f.Build(flags.Args(), stdout, stderr)
}
