package diag

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/cepgen/cepgen/compiler/ir"
)

// maxShown is how many errors are kept, and how many warnings. The rest are counted.
const maxShown = 200

// Reporter gathers diagnostics. The zero value works.
type Reporter struct {
	files            []file
	kept             []*Diagnostic
	errors, warnings int
}

type file struct{ name, text string }

// AddFile makes a file's lines available to diagnostics.
func (r *Reporter) AddFile(name, text string) { r.files = append(r.files, file{name, text}) }

// Errorf reports an error.
func (r *Reporter) Errorf(pos ir.Pos, format string, args ...any) Note {
	r.errors++
	return r.add(r.errors, Diagnostic{Pos: pos, Message: fmt.Sprintf(format, args...)})
}

// Warnf reports a warning.
func (r *Reporter) Warnf(pos ir.Pos, format string, args ...any) Note {
	r.warnings++
	return r.add(r.warnings, Diagnostic{Pos: pos, Warning: true, Message: fmt.Sprintf(format, args...)})
}

// Limit reports input that goes past a limit, and names the flag that raises it.
func (r *Reporter) Limit(pos ir.Pos, what string, limit int, unit, flag string) {
	r.Errorf(pos, "%s exceeds the limit of %d%s; raise it with %s", what, limit, unit, flag)
}

func (r *Reporter) add(count int, d Diagnostic) Note {
	if count > maxShown {
		return Note{}
	}
	r.kept = append(r.kept, &d)
	return Note{&d}
}

// ErrorCount is the number of errors so far. A pass compares it to learn whether it has failed.
func (r *Reporter) ErrorCount() int { return r.errors }

// List returns what was reported, by file and place, without repeats.
func (r *Reporter) List() List {
	var list List
	for _, d := range r.kept {
		list = append(list, *d)
	}
	slices.SortStableFunc(list, func(a, b Diagnostic) int {
		return cmp.Or(r.fileIndex(a.Pos)-r.fileIndex(b.Pos), a.Pos.Line-b.Pos.Line, a.Pos.Column-b.Pos.Column)
	})
	list = slices.Compact(list)
	r.attachLines(list)
	if r.errors > maxShown {
		list = append(list, Diagnostic{Message: fmt.Sprintf("%d more errors are not shown", r.errors-maxShown)})
	}
	if r.warnings > maxShown {
		list = append(list, Diagnostic{Warning: true, Message: fmt.Sprintf("%d more warnings are not shown", r.warnings-maxShown)})
	}
	return list
}

func (r *Reporter) fileIndex(pos ir.Pos) int {
	return slices.IndexFunc(r.files, func(f file) bool { return f.name == pos.File })
}

func (r *Reporter) attachLines(list List) {
	var lines []string
	current := -1
	for i := range list {
		d := &list[i]
		if index := r.fileIndex(d.Pos); index != current {
			current, lines = index, strings.Split(r.files[index].text, "\n")
		}
		if d.Pos.Line >= 1 && d.Pos.Line <= len(lines) {
			d.Line = strings.TrimSuffix(lines[d.Pos.Line-1], "\r")
		}
	}
}

// Note is a diagnostic that has been reported, and can still be given a hint. The first hint stays.
type Note struct{ d *Diagnostic }

// Hintf offers a fix.
func (n Note) Hintf(format string, args ...any) Note {
	if n.Open() {
		n.d.Hint = fmt.Sprintf(format, args...)
	}
	return n
}

// Suggest offers the known name that a wrong one most likely stands for, if any is near enough.
func (n Note) Suggest(wrong string, known []string) Note {
	if n.Open() {
		if name := Nearest(wrong, known); name != "" {
			n.Hintf("did you mean %s?", name)
		}
	}
	return n
}

// Choices lists what could have been written, if the list is short.
func (n Note) Choices(intro string, known []string) Note {
	if len(known) > 0 && len(known) <= 16 {
		n.Hintf("%s %s", intro, strings.Join(known, ", "))
	}
	return n
}

// Open reports whether a hint would be shown, for a caller whose hint is costly to work out.
func (n Note) Open() bool { return n.d != nil && n.d.Hint == "" }

// Nearest returns the known name that differs least from wrong, or "" if none is a likely slip.
func Nearest(wrong string, known []string) string {
	const longest, shortestStem = 100, 3
	if len(wrong) > longest {
		return ""
	}
	size := len(strings.TrimPrefix(wrong, "$"))
	best, bound := "", min((size+2)/3, size-1, 3)+1
	for _, name := range known {
		if len(name) > longest {
			continue
		}
		if d := levenshtein.ComputeDistance(strings.ToLower(wrong), strings.ToLower(name)); d < bound {
			best, bound = name, d
		} else if best == "" && len(name) >= shortestStem && strings.HasPrefix(wrong, name) {
			best = name
		}
	}
	return best
}
