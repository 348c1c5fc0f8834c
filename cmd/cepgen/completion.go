package main

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/cepgen/cepgen/compiler"
	"github.com/cepgen/cepgen/compiler/diag"
	"github.com/cepgen/cepgen/internal/command"
	"github.com/cepgen/cepgen/internal/compiler/syntax"
)

// addCompletion goes by the names of flags, so that a flag completes alike in every command that has
// it. A command's own completion for a flag comes first.
func addCompletion(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		if cmd.Name() == "completion" {
			cmd.Example = `  source <(cepgen completion bash)
  cepgen completion zsh > "${fpath[1]}/_cepgen"
  cepgen completion fish > ~/.config/fish/completions/cepgen.fish`
		}
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if _, own := cmd.GetFlagCompletionFunc(flag.Name); own || len(flag.Annotations[cobra.BashCompFilenameExt]) > 0 {
				return
			}
			if complete := flagCompletion(flag); complete != nil {
				cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag.Name, complete))
			}
		})
	}
}

var flagChoices = map[string][]string{
	"format":     {"jsonl", "json", "csv", "xml", "lines"},
	"decimal":    {"point", "comma"},
	"date-order": {"dmy", "mdy", "ymd"},
	"delimiter":  {"comma", "semicolon", "tab", "pipe", "space"},
	"encoding":   {"utf-8", "utf-16le", "utf-16be", "windows-1252"},
	"timezone":   {"UTC", "Local"},
}

// flagCompletion returns nil for a flag that takes a file, or nothing.
func flagCompletion(flag *pflag.Flag) cobra.CompletionFunc {
	placeholder, _ := pflag.UnquoteUsage(flag)
	switch {
	case flagChoices[flag.Name] != nil:
		return cobra.FixedCompletions(flagChoices[flag.Name], cobra.ShellCompDirectiveNoFileComp)
	case placeholder == "QUERY" || placeholder == "QUERIES" || flag.Name == "query":
		return completeDeclared(queryNames, cobra.ShellCompDirectiveNoFileComp)
	case flag.Name == "set":
		return completeDeclared(setNames, cobra.ShellCompDirectiveNoFileComp|cobra.ShellCompDirectiveNoSpace)
	case flag.Name == "param":
		return completeDeclared(paramNames, cobra.ShellCompDirectiveNoFileComp|cobra.ShellCompDirectiveNoSpace)
	case flag.Name == "in":
		return completeInput
	case placeholder == "FOLDER":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	case placeholder == "FILE" || flag.NoOptDefVal != "":
		return nil
	}
	return cobra.NoFileCompletions
}

func completeExtensions(extensions ...string) cobra.CompletionFunc {
	for i := range extensions {
		extensions[i] = strings.TrimPrefix(extensions[i], ".")
	}
	return cobra.FixedCompletions(extensions, cobra.ShellCompDirectiveFilterFileExt)
}

// completeRulesThenInputs offers query files until there is one, and then any file.
func completeRulesThenInputs(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) == 0 {
		return completeQueryFiles(cmd, args, typed)
	}
	return nil, cobra.ShellCompDirectiveDefault
}

// completeDeclared offers names from the query files on the command line. It only parses them, so it
// is quick, and works while they have errors.
func completeDeclared(names func(*syntax.File) []string, directive cobra.ShellCompDirective) cobra.CompletionFunc {
	return func(_ *cobra.Command, args []string, typed string) (found []string, _ cobra.ShellCompDirective) {
		limits := syntax.Limits{Depth: compiler.DefaultMaxDepth, MaxQueries: compiler.DefaultMaxQueries}
		for _, path := range args {
			if !strings.EqualFold(filepath.Ext(path), command.QueryExtension) {
				continue
			}
			if text, err := command.ReadUpTo(path, compiler.DefaultMaxSize); err == nil {
				found = append(found, names(syntax.Parse(path, text, limits, &diag.Reporter{}))...)
			}
		}
		return slices.DeleteFunc(found, func(name string) bool { return !strings.HasPrefix(name, typed) }), directive
	}
}

// completeInput offers NAME=, and after that, files.
func completeInput(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if strings.Contains(typed, "=") {
		return nil, cobra.ShellCompDirectiveDefault
	}
	return completeDeclared(inputNames, cobra.ShellCompDirectiveNoFileComp|cobra.ShellCompDirectiveNoSpace)(cmd, args, typed)
}

func queryNames(file *syntax.File) (names []string) {
	for _, s := range file.Statements {
		if s.Query != nil && s.Query.Name != nil {
			names = append(names, s.Query.Name.Text)
		} else if s.Query != nil {
			names = append(names, "Query")
		}
	}
	for _, s := range file.Streams {
		if s.Create != nil && s.Create.Stream != nil {
			names = append(names, strings.TrimPrefix(s.Create.Stream.Name.Text, "$"))
		}
	}
	return names
}

func paramNames(file *syntax.File) (names []string) {
	for _, s := range file.Statements {
		if s.Param != nil {
			names = append(names, s.Param.Name.Text+"=")
		}
	}
	return names
}

func setNames(file *syntax.File) (names []string) {
	for _, s := range file.Statements {
		if s.Set != nil {
			names = append(names, s.Set.Name.Text+"=")
		} else if s.Table != nil {
			names = append(names, s.Table.Name.Text+"=")
		}
	}
	return names
}

func inputNames(file *syntax.File) (names []string) {
	for _, s := range file.Streams {
		if s.In != nil {
			names = append(names, strings.TrimPrefix(s.In.Name.Text, "$")+"=")
		}
	}
	return names
}
