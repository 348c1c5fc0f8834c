package host

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// stdinPath stands for standard input.
const stdinPath = "-"

// binding says which file supplies which of a program's inputs.
type binding struct {
	input string // the name of an `in`, or empty for the EVENT declarations
	path  string
}

// bind works out what to read, from the arguments, the --in flags and the declared addresses. The
// order of the result settles ties in time.
func bind(p *Program, args, inFlags []string) ([]binding, error) {
	paths, err := parseInFlags(p.Inputs, inFlags)
	if err != nil {
		return nil, err
	}
	var bindings []binding
	switch {
	case p.NewDecoder("") != nil:
		if len(args) == 0 {
			args = []string{stdinPath}
		}
		for _, path := range args {
			bindings = append(bindings, binding{path: path})
		}
	case len(args) > 0 && len(p.Inputs) == 1:
		paths[p.Inputs[0].Name] = append(paths[p.Inputs[0].Name], args...)
	case len(args) > 0:
		return nil, fmt.Errorf("which input is %s? Write --in NAME=%[1]s; %s", args[0], listInputs(p.Inputs))
	}
	for _, in := range p.Inputs {
		if p.NewDecoder(in.Name) == nil {
			continue // no stream reads it
		}
		if len(paths[in.Name]) == 0 {
			path, err := in.locate()
			if err != nil {
				return nil, fmt.Errorf("%s: the input $%s: %w; give a file with --in %[2]s=FILE", in.File, in.Name, err)
			}
			paths[in.Name] = []string{path}
		}
		for _, path := range paths[in.Name] {
			bindings = append(bindings, binding{in.Name, path})
		}
	}
	return bindings, checkPaths(bindings)
}

func parseInFlags(inputs []Input, flags []string) (map[string][]string, error) {
	paths := map[string][]string{}
	for _, flag := range flags {
		name, path, _ := strings.Cut(flag, "=")
		name = strings.TrimPrefix(name, "$")
		if name == "" || path == "" {
			return nil, fmt.Errorf("--in %s: want NAME=INPUT, with no $ before the name", flag)
		}
		if !slices.ContainsFunc(inputs, func(in Input) bool { return in.Name == name }) {
			return nil, fmt.Errorf("--in: there is no input $%s; %s", name, listInputs(inputs))
		}
		paths[name] = append(paths[name], path)
	}
	return paths, nil
}

func listInputs(inputs []Input) string {
	if len(inputs) == 0 {
		return "the program has no `in` statement"
	}
	var names []string
	for _, in := range inputs {
		names = append(names, in.Name)
	}
	return "the inputs are " + strings.Join(names, ", ")
}

// locate finds the file at a declared address: from the working directory, or else from the folder
// of the query file.
func (in Input) locate() (string, error) {
	path := in.Address
	if address, err := url.Parse(path); err == nil && address.Scheme == "file" && address.Host == "" {
		path = filepath.FromSlash(address.Path + address.Opaque)
	}
	if err := refuseNetwork(path); err != nil || path == stdinPath {
		return path, err
	}
	_, err := os.Stat(path)
	if errors.Is(err, os.ErrNotExist) && !filepath.IsAbs(path) {
		beside := filepath.Join(filepath.Dir(in.File), path)
		if _, err := os.Stat(beside); err == nil {
			return beside, nil
		}
	}
	return path, err
}

func checkPaths(bindings []binding) error {
	stdinTaken := false
	for _, b := range bindings {
		if err := refuseNetwork(b.path); err != nil {
			return err
		}
		if b.path == stdinPath {
			if stdinTaken {
				return errors.New("standard input can be read only once")
			}
			stdinTaken = true
		}
	}
	return nil
}

// refuseNetwork names only the scheme, since the rest of an address may hold a secret.
func refuseNetwork(address string) error {
	scheme, _, found := strings.Cut(address, "://")
	if !found || strings.ContainsAny(scheme, `/\`) {
		return nil
	}
	return fmt.Errorf("%s:// is a network address, and only files and standard streams are supported", scheme)
}
