package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"github.com/cepgen/cepgen/host/flagvalue"
	"github.com/cepgen/cepgen/host/input"
	"github.com/cepgen/cepgen/internal/draft"
)

type initFlags struct {
	output string
	draft  draft.Options
	input  input.Options
}

func newInitCommand() *cobra.Command {
	var f initFlags
	cmd := &cobra.Command{
		Use:   "init SAMPLE",
		Short: "Draft event declarations from a sample of JSON, CSV or XML",
		Long: `Init reads a sample, or standard input for -, and prints a query file for it: EVENT declarations
with types, times and paths, and a query to start from. A comment at its top gives the command that
runs it on the sample. What init had to guess goes to standard error too.`,
		Example: `  cepgen init events.jsonl -o rules.ceq
  cepgen init export.csv.gz --time created
  cepgen init security.xml --split EventID
  head -n 1000 huge.jsonl | cepgen init -`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return usageError(cmd, errors.New("name one sample file, or - for standard input"))
			}
			return nil
		},
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVarP(&f.output, "output", "o", "", "write the draft to `FILE`, which must be new")
	flags.StringVar(&f.draft.Time, "time", "", "the `FIELD` that is an event's time, by name or path")
	flags.StringVar(&f.draft.Split, "split", "", "declare an event for each value of `FIELD`, or just one for none")
	flags.StringVar(&f.draft.Records, "records", "", "the `NAME` of the elements, or of the JSON array, that hold the records")
	flags.Var(&f.input.Format, "format", "read the sample as `FORMAT`: jsonl, json, csv or xml; detected if not given")
	formats := cobra.FixedCompletions([]string{"jsonl", "json", "csv", "xml"}, cobra.ShellCompDirectiveNoFileComp)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("format", formats))
	flags.StringVar(&f.input.Encoding, "encoding", "", "read the sample in the encoding `NAME`, such as utf-16le or windows-1252")
	flags.StringVar(&f.input.Delimiter, "delimiter", "", "the character `C` between CSV fields; detected if not given")
	flagvalue.Negated(flags, &f.input.NoHeader, "header", "a table has a header; with --header=false, its columns are drafted as *[1], *[2] and so on")
	flagvalue.Negated(flags, &f.input.NoQuotes, "quote", "a table's cells may stand in quotes; with --quote=false, a quote is plain text")
	flags.Var(&f.input.Values.Decimal, "decimal", "the decimal `MARK` of numbers in text: point or comma")
	flags.Var(&f.input.Values.DateOrder, "date-order", "the `ORDER` of a date such as 03/04/2026: dmy, mdy or ymd")
	return cmd
}

func (f *initFlags) run(cmd *cobra.Command, args []string) error {
	in, err := input.Open(args[0], f.input)
	if err != nil {
		return err
	}
	defer in.Close()
	f.draft.Command, f.draft.ThisYear = f.runCommand(cmd, args[0]), time.Now().Year()
	d, err := draft.From(in, f.draft)
	if err != nil {
		return err
	}
	for _, note := range slices.Concat(in.Notes(), d.Warnings) {
		fmt.Fprintf(cmd.ErrOrStderr(), "%s: %s\n", in.Name, note)
	}
	if f.output == "" || f.output == "-" {
		_, err := io.WriteString(cmd.OutOrStdout(), d.Text)
		return err
	}
	if err := createFile(f.output, d.Text); err != nil {
		return err
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "Wrote %s. Try it:\n  %s\n", f.output, strings.Join(append([]string{f.draft.Command}, d.Flags...), " "))
	return nil
}

// runCommand spells the command that reads the sample as init does.
func (f *initFlags) runCommand(cmd *cobra.Command, sample string) string {
	words := []string{"cepgen", "run", "rules.ceq", sample}
	if f.output != "" && f.output != "-" {
		words[2] = f.output
	}
	for _, name := range []string{"format", "encoding", "delimiter", "decimal", "date-order"} {
		if flag := cmd.Flag(name); flag.Changed {
			words = append(words, "--"+name, flag.Value.String())
		}
	}
	if f.input.NoHeader {
		words = append(words, "--header=false")
	}
	if f.input.NoQuotes {
		words = append(words, "--quote=false")
	}
	return shellquote.Join(words...)
}

func createFile(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s is already there: remove it, or choose another file with -o", path)
	} else if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
