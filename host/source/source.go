// Package source works out what a program reads: from its arguments, its flags and the addresses that its
// rules declare.
package source

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cepgen/cepgen/host/live"
)

const (
	Stdin        = "-"       // stands for standard input
	followPrefix = "follow:" // before the path of a file to follow
)

// Kind is a way to read an input.
type Kind uint8

const (
	File Kind = iota
	Pipe
	LivePipe
	FollowedFile
	FollowedSet // a folder or a glob
	Network
)

// IsLive reports whether such an input may never end.
func (k Kind) IsLive() bool { return k >= LivePipe }

// Binding says what supplies one of a program's inputs.
type Binding struct {
	Input   string // the name of an `in`, or empty for the EVENT declarations
	Kind    Kind
	Path    string
	Address *live.Address
}

// Declared is an input that an `in` statement declares.
type Declared struct {
	Name    string // without its $
	Address string // empty if only the command line may supply it
	File    string // the query file that declares it
}

// Flags are those that say what to read.
type Flags struct {
	In           []string // NAME=INPUT
	Listen       string
	Follow, Live bool
	// LeaveOut names the files of a folder or a glob that are no input.
	LeaveOut func(path string) bool
}

// Name is for messages.
func (b Binding) Name() string {
	switch {
	case b.Address != nil && b.Input != "" && strings.HasPrefix(b.Address.Scheme, "http"):
		return fmt.Sprintf("$%s at %s", b.Input, b.Address) // its path is not shown
	case b.Address != nil:
		return b.Address.String()
	case b.Path == Stdin:
		return "stdin"
	}
	return b.Path
}

// Key names the input in a checkpoint.
func (b Binding) Key() string {
	if b.Address != nil {
		return b.Address.Key()
	}
	return filepath.Clean(b.Path)
}

// Bind lists the inputs. Their order settles ties in time. Reads says whether the rules read an input.
func Bind(declared []Declared, reads func(input string) bool, args []string, o Flags) ([]Binding, error) {
	paths, err := parseInFlags(declared, o.In)
	if err != nil {
		return nil, err
	}
	var bindings []Binding
	switch {
	case reads(""):
		if o.Listen != "" {
			args = append(slices.Clip(args), listenAddress(o.Listen, ""))
		} else if len(args) == 0 {
			args = []string{Stdin}
		}
		for _, path := range args {
			bindings = append(bindings, Binding{Path: path})
		}
	case len(args) > 0 && len(declared) == 1:
		paths[declared[0].Name] = append(paths[declared[0].Name], args...)
	case len(args) > 0:
		return nil, fmt.Errorf("which input is %s? Write --in NAME=%[1]s; %s", live.Show(args[0]), listInputs(declared))
	}
	for _, in := range declared {
		if !reads(in.Name) {
			continue // no stream reads it
		}
		given, err := in.supply(paths[in.Name], o)
		if err != nil {
			return nil, fmt.Errorf("%s: the input $%s: %w; give a file with --in %[2]s=FILE", in.File, in.Name, err)
		}
		for _, path := range given {
			bindings = append(bindings, Binding{Input: in.Name, Path: path})
		}
	}
	return classify(bindings, o)
}

// supply adds to what the command line gives for an input.
func (in Declared) supply(given []string, o Flags) ([]string, error) {
	switch {
	case o.Listen != "":
		return append(given, listenAddress(o.Listen, in.Name)), nil
	case len(given) > 0 || in.Address == "":
		return given, nil
	}
	path, err := in.locate(o.Follow)
	return []string{path}, err
}

// listenAddress spells --listen as an address. A bare port is one on loopback.
func listenAddress(hostPort, input string) string {
	if !strings.Contains(hostPort, ":") {
		hostPort = ":" + hostPort
	}
	if strings.HasPrefix(hostPort, ":") {
		hostPort = "127.0.0.1" + hostPort
	}
	return "listen://" + hostPort + "/" + url.PathEscape(input)
}

func parseInFlags(inputs []Declared, flags []string) (map[string][]string, error) {
	paths := map[string][]string{}
	for _, flag := range flags {
		name, path, _ := strings.Cut(flag, "=")
		name = strings.TrimPrefix(name, "$")
		if name == "" || path == "" || live.IsAddress(name) {
			return nil, fmt.Errorf("--in %s: want NAME=INPUT, with no $ before the name", live.Show(flag))
		}
		if !slices.ContainsFunc(inputs, func(in Declared) bool { return in.Name == name }) {
			return nil, fmt.Errorf("--in: there is no input $%s; %s", name, listInputs(inputs))
		}
		paths[name] = append(paths[name], path)
	}
	return paths, nil
}

func listInputs(inputs []Declared) string {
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
// of the query file. A file to follow need not be there yet.
func (in Declared) locate(follow bool) (string, error) {
	path, followed := strings.CutPrefix(in.Address, followPrefix)
	if address, err := url.Parse(path); err == nil && address.Scheme == "file" && address.Host == "" {
		path = filepath.FromSlash(address.Path + address.Opaque)
	}
	if live.IsAddress(path) || path == Stdin {
		return path, nil
	}
	err := exists(path)
	if errors.Is(err, os.ErrNotExist) && !filepath.IsAbs(path) {
		if beside := filepath.Join(filepath.Dir(in.File), path); exists(beside) == nil {
			path, err = beside, nil
		}
	}
	if follow || followed {
		return followPrefix + path, nil
	}
	return path, err
}

// exists fails unless a path names a file, or is a glob that fits one.
func exists(path string) error {
	if fitting, _ := filepath.Glob(path); len(fitting) > 0 {
		return nil
	}
	_, err := os.Stat(path)
	return err
}

// Addresses returns all that may be network addresses among the inputs, without looking at any file.
func Addresses(declared []Declared, args []string, o Flags) []string {
	addresses := slices.Clip(args)
	paths, _ := parseInFlags(declared, o.In) // Bind reports what is wrong with them
	for _, in := range declared {
		if given := paths[in.Name]; given != nil {
			addresses = append(addresses, given...)
		} else if len(args) == 0 && o.Listen == "" {
			addresses = append(addresses, in.Address)
		}
	}
	if o.Listen != "" {
		addresses = append(addresses, listenAddress(o.Listen, ""))
	}
	return addresses
}

// Listens reports whether senders post to it.
func (b Binding) Listens() bool { return b.Address != nil && b.Address.Scheme == "listen" }

// SamePath compares the names of files that may not exist yet.
func SamePath(a, b string) bool {
	fullA, errA := filepath.Abs(a)
	fullB, errB := filepath.Abs(b)
	return errA == nil && errB == nil && fullA == fullB && a != "" && b != ""
}

// Reads reports whether the input is the regular file at a path, or would be once that is made.
func (b Binding) Reads(path string) bool {
	own, err := os.Stat(b.Path)
	if b.Path == Stdin {
		own, err = os.Stdin.Stat()
	}
	file, missing := os.Stat(path)
	return b.Kind == FollowedFile && SamePath(path, b.Path) || err == nil && missing == nil && file.Mode().IsRegular() && os.SameFile(own, file)
}

// Answers reports whether its senders wait for an answer before they send much more.
func (b Binding) Answers() bool {
	return b.Listens() || b.Address != nil && b.Address.Package() == "mqtt"
}

// Dials reports whether it has to connect to a server.
func (b Binding) Dials() bool { return b.Kind == Network && !b.Listens() }

// Reopens reports whether it can be closed, and opened again at its place, with nothing lost or refused meanwhile.
func (b Binding) Reopens() bool {
	if a := b.Address; a != nil {
		return a.Package() == "kafka" || a.Package() == "nats" && a.Options.Has("stream")
	}
	return b.Kind != Pipe && b.Kind != LivePipe
}
