// Package allow decides which of the addresses in submitted rules an agent opens. Whoever can submit is not
// trusted with the agent's files, its network or its environment.
package allow

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cepgen/cepgen/host/live"
	"github.com/cepgen/cepgen/host/source"
)

const followPrefix = "follow:"

// ErrNotCovered is the refusal that says nothing of what the agent has.
var ErrNotCovered = errors.New("no --allow covers it")

// harmless lists, by the package that serves an address, the options that a submission may give. Others could
// name a file, or speak in the agent's name.
var harmless = map[string][]string{"web": {"skip"}, "nats": {"stream"}, "mqtt": {"drops"}, "kafka": {"start"}}

var defaultPorts = map[string]string{"http": ":80", "https": ":443"}

// List is the values of --allow.
type List struct {
	addresses []*live.Address
	paths     []string // absolute
}

// Parse reads prefixes, each an address or the path of a file or a folder.
func Parse(prefixes []string) (*List, error) {
	l := new(List)
	for _, prefix := range prefixes {
		path := filePath(prefix)
		if live.IsAddress(path) {
			a, err := live.Parse(path)
			if err != nil {
				return nil, fmt.Errorf("--allow: %w", err)
			}
			l.addresses = append(l.addresses, a)
			continue
		}
		if _, err := os.Stat(path); err != nil {
			return nil, fmt.Errorf("--allow: want an address with its scheme, or a file or folder: %w", err)
		}
		path, err := filepath.Abs(path)
		if err != nil {
			return nil, fmt.Errorf("--allow: %w", err)
		}
		l.paths = append(l.paths, path)
	}
	return l, nil
}

func filePath(text string) string {
	if address, err := url.Parse(text); err == nil && address.Scheme == "file" && address.Host == "" {
		return filepath.FromSlash(address.Path + address.Opaque)
	}
	return text
}

// Resolve returns what to open for a submitted address, or why nothing may be. It makes no connection.
func (l *List) Resolve(submitted string) (string, error) {
	text, followed := strings.CutPrefix(submitted, followPrefix)
	switch text = filePath(text); {
	case strings.Contains(text, "${"):
		return "", errors.New("a submitted address cannot use the agent's variables; put credentials in its --allow")
	case live.IsAddress(text):
		return l.resolveAddress(text)
	case text == source.Stdin || text == "":
		return "", ErrNotCovered
	}
	path, err := l.resolveFile(text, followed)
	if followed && err == nil {
		path = followPrefix + path
	}
	return path, err
}

// resolveAddress gives the address the credentials and options of the prefix that covers it.
func (l *List) resolveAddress(text string) (string, error) {
	a, err := live.Parse(text)
	if err != nil {
		return "", err
	}
	at := slices.IndexFunc(l.addresses, func(prefix *live.Address) bool { return covers(prefix, a) })
	if at < 0 {
		return "", ErrNotCovered
	}
	prefix := l.addresses[at]
	if a.User != nil {
		return "", errors.New("a submitted address cannot hold a user or a password; put them in the agent's --allow")
	}
	for _, name := range slices.Sorted(maps.Keys(a.Options)) {
		if !slices.Contains(harmless[a.Package()], name) {
			return "", fmt.Errorf("a submitted address cannot have the option %q; put it in the agent's --allow", name)
		}
	}
	maps.Copy(a.Options, prefix.Options)
	path, mark := "/"+strings.ReplaceAll(url.PathEscape(a.Path), "%2F", "/"), "?"
	if isHTTP(a) {
		within, _, _ := strings.Cut(prefix.Path, "?")
		a.Options.Set("within", "/"+strings.TrimPrefix(within, "/"))
		path, mark = a.Path, "#"
	}
	resolved := (&url.URL{Scheme: a.Scheme, User: prefix.User, Host: a.Host}).String() + path
	if len(a.Options) > 0 {
		resolved += mark + strings.ReplaceAll(a.Options.Encode(), "+", "%20")
	}
	return resolved, nil
}

func isHTTP(a *live.Address) bool { return defaultPorts[a.Scheme] != "" }

func covers(prefix, a *live.Address) bool {
	host := func(a *live.Address) string {
		return strings.ToLower(strings.TrimSuffix(a.Host, defaultPorts[a.Scheme]))
	}
	if a.Scheme != prefix.Scheme || host(a) != host(prefix) {
		return false
	}
	if isHTTP(a) {
		path, query, _ := strings.Cut(a.Path, "?")
		wanted, wantedQuery, _ := strings.Cut(prefix.Path, "?")
		return live.PathWithin(path, wanted) && (wantedQuery == "" || query == wantedQuery)
	}
	separator, anything := "/", "#"
	if a.Package() == "nats" {
		separator, anything = ".", ">"
	}
	wanted := strings.TrimSuffix(strings.TrimSuffix(prefix.Path, anything), separator)
	return wanted == "" || a.Path == wanted || strings.HasPrefix(a.Path, wanted+separator)
}

// resolveFile returns a path with no links in it. A folder or a glob could lead out through a link that comes later.
func (l *List) resolveFile(name string, followed bool) (string, error) {
	path, err := filepath.Abs(name)
	if err != nil || !l.holds(path) {
		return "", ErrNotCovered
	}
	target, err := filepath.EvalSymlinks(path)
	if _, missing := os.Lstat(path); missing != nil && followed { // it may come later
		target, err = filepath.EvalSymlinks(filepath.Dir(path))
		target = filepath.Join(target, filepath.Base(path))
	}
	if err == nil && !l.holds(target) {
		return "", ErrNotCovered
	}
	if info, missing := os.Stat(target); err != nil || missing == nil && !info.Mode().IsRegular() || missing != nil && strings.ContainsAny(target, "*?[") {
		return "", errors.New("the agent has no such file; a submitted address cannot be a folder, a glob or a device")
	}
	return target, nil
}

func (l *List) holds(path string) bool {
	under := func(prefix string) bool {
		rest, err := filepath.Rel(prefix, path)
		return err == nil && filepath.IsLocal(rest)
	}
	return slices.ContainsFunc(l.paths, func(prefix string) bool {
		target, err := filepath.EvalSymlinks(prefix)
		return under(prefix) || err == nil && under(target)
	})
}
