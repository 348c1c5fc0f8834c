package treeoracle

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
)

// Random makes programs and documents over so few names that they often meet.
type Random struct {
	*rand.Rand
	bindings []string
	values   *Random // if set, it picks the texts in documents
	bare     bool    // inner elements have no time, so that many have no attributes at all
}

// NewRandom returns the generator for a seed.
func NewRandom(seed uint64) *Random { return &Random{Rand: rand.New(rand.NewPCG(seed, 1))} }

func (r *Random) pick(choices ...string) string { return choices[r.IntN(len(choices))] }
func (r *Random) chance(percent int) bool       { return r.IntN(100) < percent }

func (r *Random) several(most int, separator string, part func() string) string {
	parts := make([]string, 1+r.IntN(most))
	for i := range parts {
		parts[i] = part()
	}
	return strings.Join(parts, separator)
}

// Declarations returns a program of EVENT declarations.
func (r *Random) Declarations() string {
	var b strings.Builder
	flat := r.chance(15)
	names := []string{"a", "b", "E3", "E4"}[:1+r.IntN(4)]
	for i, name := range names {
		fmt.Fprintf(&b, "EVENT %s ", name)
		if !flat && (i > 1 || r.chance(75)) {
			fmt.Fprintf(&b, "FROM %s ", r.either(func() string {
				return r.selector() + r.maybe(15, func() string { return "{" + r.siblings(2, false) + "}" })
			}))
		}
		fmt.Fprintf(&b, "{\n  ts time\n  %s string?\n", r.pick("c", "k", "b"))
		for f := range r.IntN(4) {
			path := r.either(func() string { return r.pick("a", "b", "c", "k") })
			if !flat {
				path = r.either(r.fieldPath)
			}
			fmt.Fprintf(&b, "  f%d %s = %s\n", f, r.pick("string?", "string?", "string?", "string?", "string?", "string?", "float?", "string", "[]string"), path)
		}
		b.WriteString("}\n")
	}
	return b.String() + "PATTERN a x WITHIN 1s RETURN x.ts\n"
}

// Overlapping returns that many declarations, most of which test the same few paths.
func (r *Random) Overlapping(count int) string {
	var b strings.Builder
	b.WriteString("EVENT a { ts time, k string? }\nEVENT b { ts time, c float? }\n")
	for i := range count {
		tested := func() string { return r.pick("a", "b", "*", "*", "p:a") + "[" + r.overlap(2) + "]" }
		selector := r.either(func() string {
			return r.pick("/"+tested(), "//"+tested(), "/"+tested()+"/"+r.name(), "/"+tested()+"//"+tested(), "//"+tested()+"/"+tested(), r.selector())
		})
		fmt.Fprintf(&b, "EVENT E%d FROM %s { ts time, f string? = %s }\n", i, selector, r.either(r.fieldPath))
	}
	return b.String() + "PATTERN a x WITHIN 1s RETURN x.ts\n"
}

func (r *Random) overlap(depth int) string {
	path := r.pick("./a", "./b", "./c", "@k", "@k", "./*", ".", "./a/b", ".//c", "./a[@k = 1]", "./b/@k")
	switch n := r.IntN(12); {
	case depth > 0 && n < 4:
		return "(" + r.overlap(depth-1) + r.pick(" AND ", " OR ") + r.overlap(depth-1) + ")"
	case depth > 0 && n < 5:
		return "NOT " + r.overlap(depth-1)
	case n < 6:
		return "(" + path + r.pick(" > 1", " >= 3", " > 2") + " AND " + path + r.pick(" < 3", " <= 2", " < 10") + ")"
	case n < 7:
		return r.pick("upper("+path+") = 'XY'", "contains("+path+", 'y')", "starts_with(lower("+path+"), '1')", "2 < "+path, "len("+path+") = 2",
			"coalesce("+path+", 'x') = 'x'", path+" < 9007199254740993")
	case n < 9:
		return path + r.pick(" = ''", " = '1'", " IN ('x', '10')", " LIKE '_y'", " LIKE '%'", " MATCHES '^x?y|0'", " < 'x'", " = true", " = 10")
	}
	return path + r.test()
}

// Streams returns a program of up to that many stream statements over the input s.
func (r *Random) Streams(most int) string {
	var b strings.Builder
	var pairs []string
	fmt.Fprintf(&b, "in $s 'input'%s;\n", r.maybe(20, func() string { return " time @ts" }))
	for i := range 1 + r.IntN(most) {
		r.bindings = nil
		fmt.Fprintf(&b, "create pattern $p%d (%s{%s})", i, r.selector(), r.siblings(3, true))
		if len(r.bindings) > 0 && r.chance(80) {
			b.WriteString(" where " + r.several(3, " and ", r.term))
		}
		parts := "<n(count($p" + fmt.Sprint(i) + "))/>"
		for _, name := range r.bindings {
			parts += fmt.Sprintf(", <v($p%d.%s)/>, <n(count($p%[1]d.%[2]s))/>", i, name)
		}
		pairs = append(pairs, fmt.Sprintf("$s match $p%d", i))
		from := pairs[i]
		if r.chance(50) {
			from = strings.Join(pairs, ", ")
		}
		fmt.Fprintf(&b, ";\nout $o%d;\ncreate stream $o%[1]d {<o(%s)/>} from %s within time(1);\n", i, parts, from)
	}
	return b.String()
}

// Alike returns one stream statement over a few patterns that take fixed numbers of children. Most
// share a shape, under other names for their variables.
func (r *Random) Alike() string {
	var b strings.Builder
	var pairs, parts, items []string
	var selector, shape string
	b.WriteString("in $s 'input';\n")
	for i := range 2 + r.IntN(5) {
		if i == 0 || r.chance(25) {
			selector = r.pick("/", "//", "//", "//*[@k]/") + r.name()
			items = strings.Split(r.several(3, ",", func() string { return r.pick("$", "$", "_", "(/a)", "(/b[@k > 1])") }), ",")
			items[r.IntN(len(items))] = "$"
			shape = r.pick("tag($1) = 'a'", "tag($1) = 'b'", "tag($1) != 'ts'", "upper(tag($1)) < 'C'")
		}
		r.bindings = nil
		named := slices.Clone(items)
		for j, item := range named {
			if item == "$" {
				named[j] = fmt.Sprintf("$v%d_%d", i, j)
				r.bindings = append(r.bindings, named[j])
			}
		}
		first, other := r.bindings[0], r.pick(r.bindings...)
		where := strings.ReplaceAll(shape, "$1", first) + r.maybe(85, func() string {
			return " and " + r.pick(other+r.test(), other+r.test()+" and "+first+r.test(), first+" <= "+other, r.term())
		})
		predicate := r.maybe(25, func() string { return "[" + r.predicate(0) + "]" })
		fmt.Fprintf(&b, "create pattern $p%d (%s%s{%s}) where %s;\n", i, selector, predicate, strings.Join(named, ", "), where)
		pairs, parts = append(pairs, fmt.Sprintf("$s match $p%d", i)), append(parts, fmt.Sprintf("<v($p%d.%s)/>", i, r.pick(r.bindings...)))
	}
	fmt.Fprintf(&b, "out $o;\ncreate stream $o {<o(%s)/>} from %s within time(1);\n", strings.Join(parts, ", "), strings.Join(pairs, ", "))
	return b.String()
}

func (r *Random) maybe(percent int, part func() string) string {
	if r.chance(percent) {
		return part()
	}
	return ""
}

// either returns a path or a selector, and at times several.
func (r *Random) either(part func() string) string {
	return part() + r.maybe(30, func() string { return " | " + r.several(3, " | ", part) })
}

func (r *Random) name() string { return r.pick("a", "a", "a", "b", "b", "b", "c", "*", "*", "p:a") }

func (r *Random) step(depth int) string {
	step := r.name()
	for depth > 0 && r.chance(25) {
		if r.chance(30) {
			step += r.pick("[1]", "[1]", "[2]", "[@k = 'x']", "[./a = '1']")
		} else {
			step += "[" + r.predicate(depth-1) + "]"
		}
	}
	return step
}

func (r *Random) selector() string {
	return r.several(3, "", func() string { return r.pick("/", "/", "//") + r.step(2) })
}

func (r *Random) path(depth int) string {
	if r.chance(20) {
		return "@k"
	}
	path := r.maybe(12, func() string { return ".//" }) + r.step(depth)
	for i := 0; i < 2 && r.chance(40-20*i); i++ {
		path += r.pick("/", "/", "/", "//") + r.step(depth)
	}
	if r.chance(12) {
		path = "json(" + r.pick(path, "*", "@k") + ")" + r.maybe(80, func() string { return "/" + r.path(0) })
		return strings.ReplaceAll(path, "/.//", "//")
	}
	return path + r.maybe(20, func() string { return "/@k" })
}

func (r *Random) fieldPath() string {
	path := r.path(1)
	if r.chance(35) {
		return r.pick("../", "../", "../../") + strings.TrimPrefix(path, ".//")
	}
	return path
}

func (r *Random) predicate(depth int) string {
	switch n := r.IntN(12); {
	case n < 2:
		return "(" + r.predicate(depth) + r.pick(" AND ", " OR ") + r.predicate(0) + ")"
	case n < 4:
		return "NOT " + r.predicate(depth)
	case n < 6:
		return "./" + strings.TrimPrefix(r.path(depth), "./")
	case n < 7:
		return r.operand(depth) + r.pick(" = ", " < ", " != ") + r.operand(0)
	}
	return r.operand(depth) + r.test()
}

func (r *Random) operand(depth int) string {
	if r.chance(10) {
		return "."
	}
	return "./" + strings.TrimPrefix(r.path(depth), "./")
}

func (r *Random) test() string {
	return r.pick(" = 1", " > 1", " <= 2", " != 2", " = 'x'", " != 'x'", " IS NULL", " IS NOT NULL", " IN (1, 10)", " ILIKE 'X%'", " + 1 > 2")
}

func (r *Random) siblings(depth int, binds bool) string {
	part := func() string { return r.siblings(depth-1, binds) }
	switch n := r.IntN(10); {
	case depth > 0 && n < 3:
		return "(" + part() + ", " + r.several(2, ", ", part) + ")"
	case depth > 0 && n < 4:
		return "(" + part() + " | " + part() + ")"
	case depth > 0 && n < 6:
		return "(" + part() + ")" + r.pick("*", "+", "?")
	case r.chance(35):
		path := r.pick("/", "/", "//") + r.step(1) + r.maybe(15, func() string { return "/" + r.step(0) })
		if depth > 0 && r.chance(50) {
			path += "{" + part() + "}"
		}
		return "(" + path + ")"
	case !binds || r.chance(20):
		return "_"
	}
	r.bindings = append(r.bindings, fmt.Sprintf("$v%d", len(r.bindings)))
	return r.bindings[len(r.bindings)-1]
}

func (r *Random) term() string {
	v, w := r.pick(r.bindings...), r.pick(r.bindings...)
	numeric := ir.AggregateNames(func(a *ir.AggregateInfo) bool { return a.Nodes == ir.NodeNumber })
	return r.pick(
		"tag("+v+") = '"+r.pick("a", "b")+"'", "tag("+v+") != 'ts'", v+r.test(), v+" >= prev("+v+")", v+" <= "+w,
		"count("+v+") "+r.pick("> 1", "= 1", "< 3"), r.pick(numeric...)+"("+v+") > 1", "(count("+w+") > 1 or "+v+" = 1)",
	)
}

func (r *Random) text() string { return cmp.Or(r.values, r).pick("1", "2", "3", "10", "x", "xy", "") }

// Echoes returns JSON or XML whose documents have one or two structures, with other values each time.
func (r *Random) Echoes(asXML bool) string {
	seeds := []uint64{r.Uint64(), r.Uint64()}[r.IntN(2):]
	var documents string
	for range 8 {
		echo := NewRandom(seeds[r.IntN(len(seeds))])
		if echo.values, echo.bare = r, echo.chance(50); asXML {
			documents += echo.element(2+echo.IntN(2), true) + "\n"
		} else {
			documents += echo.object(2, true) + "\n"
		}
	}
	if asXML && r.chance(40) {
		return `<w ts="7" k="1">` + documents + "</w>"
	}
	return documents
}

// XML returns an input of a few documents, each with a time.
func (r *Random) XML() string {
	r.bare = r.chance(30)
	documents := r.several(3, "\n", func() string { return r.element(4, true) })
	if r.bare {
		documents += documents // a decoder guesses that a document is like the one before
	}
	if r.chance(40) {
		return `<w ts="7" k="` + r.text() + `">` + documents + "</w>"
	}
	return documents
}

func (r *Random) element(depth int, timed bool) string {
	name := r.pick("a", "a", "b", "b", "c", "d", "p:a")
	tag := name + r.maybe(50, func() string { return ` k="` + r.text() + `"` })
	if timed || r.chance(85) && !r.bare {
		tag += fmt.Sprintf(` ts="%d"`, 1+r.IntN(99))
	}
	if depth == 0 || r.chance(100-22*depth) {
		return "<" + tag + ">" + r.pick(r.text(), r.text(), " "+r.text()+"\n", r.maybe(60, r.inText)) + "</" + name + ">"
	}
	return "<" + tag + ">" + r.several(4, r.pick("", "", "x"), func() string { return r.element(depth-1, false) }) + "</" + name + ">"
}

// JSON returns a few records, one on each line and each with a time.
func (r *Random) JSON() string {
	return r.several(3, "\n", func() string { return r.object(3, true) })
}

func (r *Random) object(depth int, isRecord bool) string {
	var members []string
	for range r.IntN(5) {
		members = append(members, fmt.Sprintf("%q:%s", r.pick("a", "a", "b", "b", "c", "d", "k", "@k", "p:a", r.dottedKey(), r.dottedKey()), r.value(depth)))
	}
	if isRecord || r.chance(85) {
		members = append(members, fmt.Sprintf(`"ts":%d`, 1+r.IntN(99)))
	}
	if isRecord && r.chance(80) {
		members = append(members, fmt.Sprintf(`"type":%q`, r.pick("a", "a", "b", "c")))
	}
	r.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
	return "{" + strings.Join(members, ",") + "}"
}

func (r *Random) dottedKey() string {
	part := func() string { return r.pick("a", "a", "b", "b", "c") }
	return part() + "." + r.several(2, ".", part)
}

// inText returns JSON, or at times something that is nearly JSON.
func (r *Random) inText() string {
	return r.pick(r.object(1, false), r.object(1, false), r.value(1)) + r.pick("", "", "", "\n", "}", " 1")
}

func (r *Random) value(depth int) string {
	switch n := r.IntN(10); {
	case depth > 0 && n == 9:
		return fmt.Sprintf("%q", r.inText())
	case depth > 0 && n < 5:
		return r.object(depth-1, false)
	case depth > 0 && n < 7:
		return "[" + r.maybe(90, func() string { return r.several(3, ",", func() string { return r.value(depth - 1) }) }) + "]"
	}
	return r.pick("1", "2", "10", "null", "true", `"`+r.text()+`"`, `"`+r.text()+`"`)
}
