package host

import (
	"fmt"
	"io"
	"strings"

	"github.com/cepgen/cepgen/host/setfile"
	"github.com/cepgen/cepgen/host/source"
	"github.com/cepgen/cepgen/runtime/sets"
)

// ReadSets reads the files of --set, and those that p does not have built in. It comes before any matcher is made.
func (o *Options) ReadSets(p *Program, stderr io.Writer) error {
	paths := map[*sets.Declared]string{}
	for _, d := range p.Sets {
		paths[d] = d.File
	}
	for _, assignment := range o.sets {
		name, path, _ := strings.Cut(assignment, "=")
		if path == "" || path == source.Stdin {
			return fmt.Errorf("--set %s: write it as NAME=FILE", assignment)
		}
		i, err := sets.Find(p.Sets, name)
		if err != nil {
			return fmt.Errorf("--set: %w", err)
		}
		paths[p.Sets[i]] = path
	}
	for _, d := range p.Sets {
		if paths[d] == "" {
			continue
		}
		content, notes, err := setfile.Read(d, paths[d])
		if err != nil {
			return err
		}
		for _, note := range notes {
			fmt.Fprintf(stderr, "cepgen: %s\n", note)
		}
		d.StartWith(content)
		o.setFiles = append(o.setFiles, paths[d])
	}
	return nil
}
