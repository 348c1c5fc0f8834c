package host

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
	stdinPath    = "-"       // stands for standard input
	followPrefix = "follow:" // before the path of a file to follow
)

// kind is a way to read an input.
type kind uint8

const (
	finiteFile kind = iota
	finitePipe
	livePipe
	followedFile
	network
)

func (k kind) isLive() bool { return k >= livePipe }

// binding says what supplies one of a program's inputs.
type binding struct {
	input   string // the name of an `in`, or empty for the EVENT declarations
	kind    kind
	path    string
	address *live.Address
}

func (b binding) name() string {
	switch {
	case b.address != nil && b.input != "" && strings.HasPrefix(b.address.Scheme, "http"):
		return fmt.Sprintf("$%s at %s", b.input, b.address) // its path is not shown
	case b.address != nil:
		return b.address.String()
	case b.path == stdinPath:
		return "stdin"
	}
	return b.path
}

// key names the input in a checkpoint.
func (b binding) key() string {
	if b.address != nil {
		return b.address.Key()
	}
	return filepath.Clean(b.path)
}

// bind works out what to read, from the arguments, the flags and the declared addresses. The order
// of the result settles ties in time.
func bind(p *Program, args []string, o *Options) ([]binding, error) {
	paths, err := parseInFlags(p.Inputs, o.in)
	if err != nil {
		return nil, err
	}
	var bindings []binding
	switch {
	case p.NewDecoder("") != nil:
		if o.listen != "" {
			args = append(slices.Clip(args), listenAddress(o.listen, ""))
		} else if len(args) == 0 {
			args = []string{stdinPath}
		}
		for _, path := range args {
			bindings = append(bindings, binding{path: path})
		}
	case len(args) > 0 && len(p.Inputs) == 1:
		paths[p.Inputs[0].Name] = append(paths[p.Inputs[0].Name], args...)
	case len(args) > 0:
		return nil, fmt.Errorf("which input is %s? Write --in NAME=%[1]s; %s", live.Show(args[0]), listInputs(p.Inputs))
	}
	for _, in := range p.Inputs {
		if p.NewDecoder(in.Name) == nil {
			continue // no stream reads it
		}
		given, err := in.supply(paths[in.Name], o)
		if err != nil {
			return nil, fmt.Errorf("%s: the input $%s: %w; give a file with --in %[2]s=FILE", in.File, in.Name, err)
		}
		for _, path := range given {
			bindings = append(bindings, binding{input: in.Name, path: path})
		}
	}
	return bindings, classify(bindings, o)
}

// supply adds to what the command line gives for an input.
func (in Input) supply(given []string, o *Options) ([]string, error) {
	switch {
	case o.listen != "":
		return append(given, listenAddress(o.listen, in.Name)), nil
	case len(given) > 0 || o.OnlyGivenInputs:
		return given, nil
	}
	path, err := in.locate(o.follow)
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

func parseInFlags(inputs []Input, flags []string) (map[string][]string, error) {
	paths := map[string][]string{}
	for _, flag := range flags {
		name, path, _ := strings.Cut(flag, "=")
		name = strings.TrimPrefix(name, "$")
		if name == "" || path == "" || live.IsAddress(name) {
			return nil, fmt.Errorf("--in %s: want NAME=INPUT, with no $ before the name", live.Show(flag))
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
// of the query file. A file to follow need not be there yet.
func (in Input) locate(follow bool) (string, error) {
	path, followed := strings.CutPrefix(in.Address, followPrefix)
	if address, err := url.Parse(path); err == nil && address.Scheme == "file" && address.Host == "" {
		path = filepath.FromSlash(address.Path + address.Opaque)
	}
	if live.IsAddress(path) || path == stdinPath {
		return path, nil
	}
	_, err := os.Stat(path)
	if errors.Is(err, os.ErrNotExist) && !filepath.IsAbs(path) {
		beside := filepath.Join(filepath.Dir(in.File), path)
		if _, missing := os.Stat(beside); missing == nil {
			path, err = beside, nil
		}
	}
	if follow || followed {
		return followPrefix + path, nil
	}
	return path, err
}

// classify settles how each input is read. Beside a live one, a pipe is live too.
func classify(bindings []binding, o *Options) error {
	has := map[kind]bool{}
	for i := range bindings {
		b := &bindings[i]
		if err := b.classify(o.follow); err != nil {
			return err
		}
		if b.path == stdinPath && slices.ContainsFunc(bindings[:i], func(b binding) bool { return b.path == stdinPath }) {
			return errors.New("standard input can be read only once")
		}
		has[b.kind] = true
	}
	isLive := has[followedFile] || has[network]
	switch {
	case o.follow && !has[followedFile]:
		return errors.New("--follow needs a file among the inputs; for standard input, use --live")
	case o.live && !has[finitePipe] && !isLive:
		return errors.New("--live is for standard input and pipes; to wait for more in a file, use --follow")
	}
	for i := range bindings {
		if bindings[i].kind == finitePipe && (o.live || isLive) {
			bindings[i].kind = livePipe
		}
	}
	return nil
}

func (b *binding) classify(follow bool) (err error) {
	if live.IsAddress(b.path) {
		b.address, err = live.Parse(b.path)
		b.kind, b.path = network, ""
		return err
	}
	path, followed := strings.CutPrefix(b.path, followPrefix)
	info, err := os.Stat(path)
	if b.path = path; path == stdinPath || err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		b.kind = finitePipe
	} else if follow || followed {
		b.kind = followedFile
	}
	return nil
}

// NetworkPackages lists the packages under host that a program imports to reach the network.
var NetworkPackages = []string{"mqtt", "nats", "web"}

// Links returns those of NetworkPackages that the flags, the inputs and the declared addresses need.
func (o *Options) Links(args []string, declared []Input) (links []string) {
	addresses := append(slices.Clip(args), o.out)
	paths, _ := parseInFlags(declared, o.in) // the program reports what is wrong with them
	for _, in := range declared {
		if given := paths[in.Name]; given != nil {
			addresses = append(addresses, given...)
		} else if len(args) == 0 && o.listen == "" {
			addresses = append(addresses, in.Address)
		}
	}
	if o.listen != "" || o.metrics != "" {
		links = append(links, "web")
	}
	for _, text := range addresses {
		if a, err := live.Parse(text); err == nil {
			links = append(links, a.Package())
		}
	}
	slices.Sort(links)
	return slices.Compact(links)
}
