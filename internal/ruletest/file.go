// Package ruletest reads, runs and updates .ceqtest files, which hold sample input for rules and the
// matches that it should give.
package ruletest

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"
)

// Extension ends the name of a test file.
const Extension = ".ceqtest"

// File is a parsed test file. Paths in it start from its folder.
type File struct {
	Path  string
	Rules []string
	Cases []*Case

	args    []string // for every case
	lines   []string
	lineEnd string
}

// Case is one run of the rules.
type Case struct {
	Name string
	Line int

	args     []string
	inputs   []*input
	matches  []numbered
	heading  int // the line of "-- matches --", or 0
	lastLine int // the last that is not blank or a comment
	losses   losses
}

// numbered is a line of a test file.
type numbered struct {
	number int
	text   string
}

type input struct {
	stream string // the `in` that it replaces, or empty
	lines  []numbered
}

// losses counts what makes run exit with status 1.
type losses struct{ bad, late, evicted int }

var (
	caseHeading    = regexp.MustCompile(`^==+(?:\s+(.*?))?(?:\s+==+)?\s*$`)
	sectionHeading = regexp.MustCompile(`^--\s+(\S+)(?:\s+(\S+))?\s+--\s*$`)
)

// Parse reads the text of the test file at path.
func Parse(path, text string) (*File, error) {
	f := &File{Path: path, lineEnd: "\n"}
	if first, _, _ := strings.Cut(text, "\n"); strings.HasSuffix(first, "\r") {
		f.lineEnd = "\r\n"
	}
	p := parser{file: f}
	for line := range strings.Lines(strings.TrimPrefix(text, "\uFEFF")) {
		line = strings.TrimRight(line, "\r\n")
		f.lines = append(f.lines, line)
		if err := p.line(numbered{len(f.lines), line}); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, len(f.lines), err)
		}
	}
	if len(f.Cases) == 0 {
		return nil, fmt.Errorf(`%s: it has no cases; start one with a line such as "== three failures"`, path)
	}
	if f.Rules == nil {
		f.Rules = []string{strings.TrimSuffix(filepath.Base(path), Extension) + ".ceq"}
	}
	return f, nil
}

type parser struct {
	file    *File
	current *Case
	section *[]numbered // nil among settings
}

func (p *parser) line(l numbered) error {
	if strings.HasPrefix(l.text, "#") {
		return nil
	}
	if strings.TrimSpace(l.text) == "" {
		if p.section != nil && p.section != &p.current.matches { // it may lie inside a value
			*p.section = append(*p.section, l)
		}
		return nil
	}
	if m := caseHeading.FindStringSubmatch(l.text); m != nil {
		return p.startCase(m[1], l.number)
	}
	if p.current != nil {
		p.current.lastLine = l.number
	}
	if m := sectionHeading.FindStringSubmatch(l.text); m != nil {
		return p.startSection(m[1], m[2], l.number)
	}
	if p.section == nil {
		return p.setting(l.text)
	}
	if p.section == &p.current.matches {
		l.text = strings.TrimSpace(l.text)
		if _, err := decodeMatch(l.text); err != nil {
			return err
		}
	}
	*p.section = append(*p.section, l)
	return nil
}

func (p *parser) startCase(name string, line int) error {
	if name == "" {
		return errors.New("a case needs a name after ==")
	}
	if i := slices.IndexFunc(p.file.Cases, func(c *Case) bool { return c.Name == name }); i >= 0 {
		return fmt.Errorf("the case on line %d has the same name", p.file.Cases[i].Line)
	}
	p.current, p.section = &Case{Name: name, Line: line, lastLine: line}, nil
	p.file.Cases = append(p.file.Cases, p.current)
	return nil
}

func (p *parser) startSection(kind, stream string, line int) error {
	c := p.current
	switch {
	case c == nil:
		return errors.New(`a section belongs to a case; start one with a line such as "== three failures"`)
	case kind == "input":
		in := &input{stream: stream}
		c.inputs, p.section = append(c.inputs, in), &in.lines
	case kind != "matches" || stream != "":
		return errors.New(`unknown section; write "-- input --", "-- input STREAM --" or "-- matches --"`)
	case c.heading != 0:
		return fmt.Errorf("this case already has its matches, on line %d", c.heading)
	default:
		c.heading, p.section = line, &c.matches
	}
	return nil
}

func (p *parser) setting(text string) error {
	key, value, _ := strings.Cut(text, ":")
	key, value = strings.TrimSpace(key), strings.TrimSpace(value)
	if c := p.current; c != nil {
		if count := map[string]*int{"bad": &c.losses.bad, "late": &c.losses.late, "evicted": &c.losses.evicted}[key]; count != nil {
			return parseCount(key, value, count)
		}
		if key == "run" {
			return appendArguments(&c.args, value)
		}
		return errors.New(`expected run:, bad:, late:, evicted:, or a section such as "-- input --"`)
	}
	switch key {
	case "rules":
		words, err := shellquote.Split(value)
		if err != nil || len(words) == 0 || slices.ContainsFunc(words, func(w string) bool { return !strings.HasSuffix(w, ".ceq") || w[0] == '-' }) {
			return errors.New("rules: takes the names of .ceq files")
		}
		p.file.Rules = append(p.file.Rules, words...)
		return nil
	case "run":
		return appendArguments(&p.file.args, value)
	case "version":
		if value != "1" {
			return fmt.Errorf("this cepgen reads test files of version 1, not %s", value)
		}
		return nil
	}
	return errors.New(`expected rules:, run:, or a case such as "== three failures"`)
}

func parseCount(key, value string, count *int) (err error) {
	if *count, err = strconv.Atoi(value); err != nil || *count < 0 {
		return fmt.Errorf("%s: takes a count, not %q", key, value)
	}
	return nil
}

// allowedFlags are those of run that only read files, besides the limits. A test must not write
// files, serve, or wait for more input.
var allowedFlags = []string{"--in", "--param", "--set", "--lateness", "--sort", "--drain", "--timezone", "--year", "--format",
	"--encoding", "--delimiter", "--decimal", "--date-order", "--workers", "--share", "--package-dir"}

func appendArguments(args *[]string, value string) error {
	words, err := shellquote.Split(value)
	if err != nil {
		return fmt.Errorf("run: %w", err)
	}
	for i, word := range words {
		flag, _, _ := strings.Cut(word, "=")
		isParam := flag == "--param" || i > 0 && words[i-1] == "--param"
		switch {
		case len(flag) > 1 && flag[0] == '-' && !strings.ContainsAny(flag[1:2], "0123456789") && !slices.Contains(allowedFlags, flag) && !strings.HasPrefix(flag, "--max-"):
			return fmt.Errorf("a test cannot use %s; it can use %s and the limits", flag, strings.Join(allowedFlags, ", "))
		case strings.Contains(word, "://") && !isParam:
			return errors.New("a test reads files, not network addresses")
		}
	}
	*args = append(*args, words...)
	return nil
}
