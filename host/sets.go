package host

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/cepgen/cepgen/host/match"
	"github.com/cepgen/cepgen/host/reload"
	"github.com/cepgen/cepgen/host/setfile"
	"github.com/cepgen/cepgen/host/source"
	"github.com/cepgen/cepgen/runtime/sets"
)

// setFile is where a set or a table is read from.
type setFile struct {
	declared *sets.Declared
	path     string
}

// ReadSets reads the files of --set, and those that p does not have built in. It comes before any matcher is made.
func (o *Options) ReadSets(p *Program, stderr io.Writer) (err error) {
	if o.setFiles, err = o.findSetFiles(p); err != nil {
		return err
	}
	o.setStamps = stampSets(o.setFiles)
	for _, f := range o.setFiles {
		if o.Process != nil && !o.Process.IsFirst() {
			if err := reload.CheckRereadable(f.path); err != nil {
				return err
			}
		}
		content, err := f.read(func(format string, args ...any) { fmt.Fprintf(stderr, format+"\n", args...) })
		if err != nil {
			return err
		}
		f.declared.StartWith(content)
	}
	return nil
}

// SetFiles lists the files that --set names.
func (o *Options) SetFiles() (paths []string) {
	for _, assignment := range o.sets {
		_, path, _ := strings.Cut(assignment, "=")
		paths = append(paths, path)
	}
	return paths
}

func (o *Options) findSetFiles(p *Program) (files []setFile, err error) {
	for _, d := range p.Sets {
		files = append(files, setFile{d, d.File})
	}
	for _, assignment := range o.sets {
		name, path, _ := strings.Cut(assignment, "=")
		if path == "" || path == source.Stdin {
			return nil, fmt.Errorf("--set %s: write it as NAME=FILE", assignment)
		}
		i, err := sets.Find(p.Sets, name)
		if err != nil {
			return nil, fmt.Errorf("--set: %w", err)
		}
		files[i].path = path
	}
	return slices.DeleteFunc(files, func(f setFile) bool { return f.path == "" }), nil
}

func (f setFile) read(say func(format string, args ...any)) (*sets.Content, error) {
	content, notes, err := setfile.Read(f.declared, f.path)
	for _, note := range notes {
		say("cepgen: %s", note)
	}
	return content, err
}

func stampSets(files []setFile) reload.Stamps {
	stamps := reload.Stamps{}
	for _, f := range files {
		maps.Copy(stamps, reload.Stamp(f.path))
	}
	return stamps
}

// ReadSets reads while the matching goes on. A set that came through a pipe stays as it is.
func (r *pipeline) ReadSets() (reload.Stamps, error) {
	stamps, contents := stampSets(r.options.setFiles), map[*sets.Declared]*sets.Content{}
	for _, f := range r.options.setFiles {
		if reload.CheckRereadable(f.path) != nil {
			continue
		}
		content, err := f.read(r.console.Print)
		if err != nil {
			return stamps, err
		}
		contents[f.declared] = content
	}
	replaced := make(chan struct{})
	err := r.between(func() {
		for d, content := range contents {
			match.ReplaceSet(r.merge.Driver.Stage, d.Name, content)
			d.StartWith(content) // so that the old one can be collected
		}
		close(replaced)
	})
	if err == nil {
		<-replaced
	}
	return stamps, err
}
