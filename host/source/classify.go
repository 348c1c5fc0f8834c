package source

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/cepgen/cepgen/host/fileset"
	"github.com/cepgen/cepgen/host/live"
)

// classify settles how each input is read. Beside a live one, a pipe is live too.
func classify(given []Binding, o Flags) (bindings []Binding, err error) {
	has := map[Kind]bool{}
	for _, b := range given {
		if err := b.classify(o.Follow); err != nil {
			return nil, err
		}
		if b.Path == Stdin && slices.ContainsFunc(bindings, func(b Binding) bool { return b.Path == Stdin }) {
			return nil, errors.New("standard input can be read only once")
		}
		if has[b.Kind] = true; b.Kind != File || !fileset.Is(b.Path) {
			bindings = append(bindings, b)
		} else if bindings, err = b.expand(bindings, o); err != nil {
			return nil, err
		}
	}
	follows := has[FollowedFile] || has[FollowedSet]
	isLive := follows || has[Network]
	switch {
	case o.Follow && !follows:
		return nil, errors.New("--follow needs a file among the inputs; for standard input, use --live")
	case o.Live && !has[Pipe] && !isLive:
		return nil, errors.New("--live is for standard input and pipes; to wait for more in a file, use --follow")
	}
	for i := range bindings {
		if bindings[i].Kind == Pipe && (o.Live || isLive) {
			bindings[i].Kind = LivePipe
		}
	}
	return bindings, nil
}

func (b *Binding) classify(follow bool) (err error) {
	if live.IsAddress(b.Path) {
		b.Address, err = live.Parse(b.Path)
		b.Kind, b.Path = Network, ""
		return err
	}
	path, followed := strings.CutPrefix(b.Path, followPrefix)
	info, err := os.Stat(path)
	switch b.Path = path; {
	case path == Stdin || err == nil && !info.Mode().IsRegular() && !info.IsDir():
		b.Kind = Pipe
	case (follow || followed) && fileset.Is(path):
		b.Kind = FollowedSet
	case follow || followed:
		b.Kind = FollowedFile
	}
	return nil
}

// expand adds the files of a folder or a glob, less those that are among the inputs already.
func (b Binding) expand(bindings []Binding, o Flags) ([]Binding, error) {
	files, err := fileset.Set{Pattern: b.Path, LeaveOut: o.LeaveOut}.List()
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s: there is no such file, and none lies under it or fits it", b.Path)
	}
	earlier := bindings
	for _, b.Path = range files {
		if !slices.ContainsFunc(earlier, func(other Binding) bool { return other.Input == b.Input && other.Key() == b.Key() }) {
			bindings = append(bindings, b)
		}
	}
	return bindings, err
}
