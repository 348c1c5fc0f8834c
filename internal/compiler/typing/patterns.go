package typing

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cepgen/cepgen/compiler/diag"
	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/compiler/syntax"
)

var textMatches = map[string]ir.Op{"LIKE": ir.OpLike, "ILIKE": ir.OpILike, "GLOB": ir.OpGlob, "IGLOB": ir.OpIGlob, "MATCHES": ir.OpMatches}

// textMatch checks a test of a text against one pattern, or against ANY or ALL of a list.
func (c *Checker) textMatch(e *syntax.Operation) ir.Expr {
	op, written := textMatches[e.Op], e.Args
	if list := syntax.PatternList(e); list != nil && !c.isUsers(list.Func.Text) {
		if len(list.Args) == 0 || list.Distinct {
			c.Report.Errorf(list.At(), "%s needs a list of patterns", list.Func.Text).Hintf("write %s %s ('a', 'b')", e.Op, list.Func.Text)
			return nil
		}
		if written = append(written[:1:1], list.Args...); strings.EqualFold(list.Func.Text, "ALL") {
			op = op.Info().Match.All
		}
	}
	args := c.operands(written)
	if args == nil || !c.expect(e.Op, written, args, slices.Repeat([]ir.Type{stringType}, len(args))...) || !c.checkPatterns(op, written[1:], args[1:]) {
		return nil
	}
	c.warnOfCase(op, written, args)
	return fitsPatterns(op, args[0], args[1:])
}

// isUsers reports whether the user's Go has a function of this name. It then hides any form that the
// first release did not have.
func (c *Checker) isUsers(name string) bool { return c.Funcs != nil && c.Funcs.Has(name) }

// fitsPatterns gathers the constants in one call, and tests other patterns one by one.
func fitsPatterns(op ir.Op, subject ir.Expr, patterns []ir.Expr) ir.Expr {
	one, list, seen := op.Info().Match.Any, []ir.Expr{subject}, map[string]bool{}
	var tests []ir.Expr
	for _, pattern := range patterns {
		if constant, ok := pattern.(*ir.Const); !ok || constant.Null || !utf8.ValidString(constant.String) {
			tests = append(tests, apply(one, boolType, subject, pattern))
		} else if !seen[constant.String] {
			seen[constant.String], list = true, append(list, pattern)
		}
	}
	if len(list) == 2 {
		tests = slices.Insert(tests, 0, apply(one, boolType, list...))
	} else if len(list) > 2 {
		tests = slices.Insert(tests, 0, apply(op, boolType, list...))
	}
	if op.NeedsAll() {
		return And(tests...)
	}
	return Or(tests...)
}

func (c *Checker) checkPatterns(op ir.Op, written []syntax.Expr, patterns []ir.Expr) bool {
	match, before, warned := op.Info().Match, c.Report.ErrorCount(), false
	for i, pattern := range patterns {
		constant, _ := pattern.(*ir.Const)
		switch pos := written[i].At(); {
		case match.Syntax == ir.RegexpSyntax:
			if source, ok := c.literalText(pattern, written[i], "a regular expression"); ok {
				Regexp(pos, source, c.Report)
			}
		case constant == nil:
		case match.Syntax == ir.GlobSyntax:
			c.checkGlob(pos, match, constant.String)
		case !warned && hasIdleBackslash(constant.String):
			warned = true
			c.Report.Warnf(pos, "a backslash in this pattern escapes nothing: %s reads it as an escape, not as a backslash", op).
				Hintf(`write \\ for a backslash, or use %s, where it is plain: %[1]s '*\cmd.exe'`, strings.Replace(op.String(), "LIKE", "GLOB", 1))
		}
	}
	return c.Report.ErrorCount() == before
}

func (c *Checker) checkGlob(pos ir.Pos, match *ir.TextMatch, glob string) {
	if match.Folds {
		glob = strings.ToLower(glob)
	}
	if err := ir.CheckGlob(glob); err != nil {
		c.Report.Errorf(pos, "bad glob: %v", err).Hintf("a class is written [a-c] or [^a-c], and a plain [ as [[]")
	}
}

// hasIdleBackslash finds a backslash that LIKE drops. One at the very end stands for itself.
func hasIdleBackslash(like string) bool {
	for i := 0; i+1 < len(like); i++ {
		if like[i] == '\\' {
			if i++; !strings.Contains(`%_\`, like[i:i+1]) {
				return true
			}
		}
	}
	return false
}

// Regexp compiles a regular expression, or reports why it cannot.
func Regexp(pos ir.Pos, source string, report *diag.Reporter) *regexp.Regexp {
	re, err := regexp.Compile(source)
	if err != nil {
		report.Errorf(pos, "bad regular expression: %.200s", strings.TrimPrefix(err.Error(), "error parsing regexp: "))
	}
	return re
}
