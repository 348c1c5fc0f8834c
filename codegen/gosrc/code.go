// Package gosrc builds Go source from templates, and spells the types of a program.
package gosrc

import (
	"fmt"
	"go/scanner"
	"go/token"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"
)

// Block is a list of statements or declarations.
type Block []jen.Code

// Add appends Code(format, args...).
func (b *Block) Add(format string, args ...any) { *b = append(*b, Code(format, args...)) }

// Append appends other blocks.
func (b *Block) Append(others ...Block) {
	for _, other := range others {
		*b = append(*b, other...)
	}
}

var (
	importPaths = map[string]string{
		"runtime": Runtime, "snapshot": Runtime + "/snapshot", "trace": Runtime + "/trace", "operate": Runtime + "/operate",
		"io": "io", "math": "math", "netip": "net/netip", "regexp": "regexp",
		"slices": "slices", "strings": "strings", "time": "time", "utf8": "unicode/utf8", "unsafe": "unsafe",
	}
	holeOrImport = regexp.MustCompile(`\$|\b(runtime|snapshot|operate|trace|io|math|netip|regexp|slices|strings|time|unsafe|utf8)\.([A-Z]\w*)`)
)

// Code builds a statement from Go text, so that an emitter shows the shape of its output. Packages
// that the text names are imported. Each $ takes one argument: a jen.Code, a Block, an int, or a
// string, which must be Go already. Users' text goes in through jen.Lit or Comment.
func Code(format string, args ...any) *jen.Statement {
	statement := jen.Null()
	text := ""
	flush := func(code ...jen.Code) {
		if text != "" {
			statement.Add(verbatim{jen.Id(text), text})
		}
		statement.Add(code...)
		text = ""
	}
	from := 0
	for _, at := range holeOrImport.FindAllStringSubmatchIndex(format, -1) {
		text += format[from:at[0]]
		from = at[1]
		if at[2] >= 0 {
			flush(jen.Qual(importPaths[format[at[2]:at[3]]], format[at[4]:at[5]]))
			continue
		}
		switch arg := args[0].(type) {
		case string:
			text += arg
		case int:
			text += strconv.Itoa(arg)
		case Block:
			if len(arg) == 0 {
				text = strings.TrimSuffix(strings.TrimRight(text, "\t"), "\n")
			}
			for i, line := range arg {
				if i > 0 {
					text = "\n"
				}
				flush(line)
			}
		case jen.Code:
			flush(arg)
		default:
			panic(fmt.Sprintf("gosrc: %T in %q", arg, format))
		}
		args = args[1:]
	}
	if len(args) > 0 {
		panic(fmt.Sprintf("gosrc: too many arguments for %q", format))
	}
	text += format[from:]
	flush()
	return statement
}

// verbatim is a piece of a template, which can be searched.
type verbatim struct {
	*jen.Statement
	text string
}

// List separates items with commas.
func List(items ...jen.Code) *jen.Statement {
	list := jen.Null()
	for i, item := range items {
		if i > 0 {
			list.Op(",")
		}
		list.Add(item)
	}
	return list
}

// Mentions reports whether the templates in b name a variable, so that an emitter need declare only
// those that are used. It does not see into comments, literals, or code built in any other way.
func (b Block) Mentions(variable string) bool {
	return slices.ContainsFunc(b, func(c jen.Code) bool {
		switch c := c.(type) {
		case *jen.Statement:
			return Block(*c).Mentions(variable)
		case verbatim:
			return mentions(c.text, variable)
		}
		return false
	})
}

func mentions(text, variable string) bool {
	if !strings.Contains(text, variable) {
		return false
	}
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(text)), []byte(text), nil, 0)
	for before := token.ILLEGAL; before != token.EOF; {
		_, kind, spelling := s.Scan()
		if kind == token.IDENT && spelling == variable && before != token.PERIOD {
			return true
		}
		before = kind
	}
	return false
}

// Comment is a line comment that may quote users' text: nothing in it can end the comment or break
// the file.
func Comment(format string, args ...any) *jen.Statement {
	text := strings.Map(func(r rune) rune {
		if r != '\t' && !strconv.IsGraphic(r) {
			return ' '
		}
		return r
	}, fmt.Sprintf(format, args...))
	if strings.HasPrefix(strings.TrimSpace(text), "+build") {
		text = "." + text
	}
	if !strings.HasPrefix(text, "\t") {
		text = " " + text
	}
	return jen.Id(strings.TrimRight("//"+text, " \t"))
}

// Text returns the text of the templates in b, which is all of it but for literals and imported names.
func (b Block) Text() (text string) {
	for _, c := range b {
		switch c := c.(type) {
		case *jen.Statement:
			text += Block(*c).Text()
		case verbatim:
			text += c.text
		}
	}
	return text
}
