package random

import (
	"slices"
	"strconv"
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
)

type table struct {
	name, fields string
	rows         []string // of its CSV file, the header first
}

// tables have a key of each kind. Each lacks some of the values that streams draw on, and has some null cells.
var tables = []table{
	{"grades", "id int, level int?, weight float, label string?", []string{"id,level,weight,label", "-1,0,0.25,ann", "0,3,-0.25,", "1,,1.25,bob", "3,1,2.5,ÉCOLE"}},
	{"people", "name string, level int, home ip?, since time(ms)?",
		[]string{"name,level,home,since", "ann,2,10.0.0.1,1000", "école,4,2001:db8::1,", "a_b%,0,,-2000", "a rather long name that no key holds inline,1,192.168.0.7,103000"}},
	{"hosts", "addr ip, trusted bool?, owner string", []string{"addr,trusted,owner", "10.0.0.1,1,ann", "2001:db8::1,0,Ann", "192.168.0.7,,bob"}},
}

// lookups holds the expressions of each kind that read a table, spelled as forms are.
var lookups = map[ir.Kind][]string{
	ir.Int:    {"grades[{i}].level", "people[{s}].level", "people[hosts[{a}].owner].level"},
	ir.Float:  {"grades[{i}].weight"},
	ir.String: {"grades[{i}].label", "hosts[{a}].owner"},
	ir.Time:   {"people[{s}].since"},
	ir.IP:     {"people[{s}].home"},
	ir.Bool:   {"hosts[{a}].trusted", "({i} IN grades)", "({s} NOT IN people)", "({a} IN hosts)"},
}

func tableDeclarations() (statements []string) {
	for _, t := range tables {
		statements = append(statements, "TABLE "+t.name+" FILE '"+t.name+".csv' { "+t.fields+" }")
	}
	return statements
}

// TableFiles gives the content of each file that a source may name.
func TableFiles() map[string]string {
	files := map[string]string{}
	for _, t := range tables {
		files[t.name+".csv"] = strings.Join(t.rows, "\n") + "\n"
	}
	return files
}

// buildIn does for a table what a build does with its file.
func buildIn(set *ir.Set) {
	t := tables[slices.IndexFunc(tables, func(t table) bool { return t.name == set.Name })]
	set.File = ""
	for _, row := range t.rows[1:] {
		cells := strings.Split(row, ",")
		for i, f := range set.Fields {
			switch {
			case cells[i] == "":
			case f.Type.Kind == ir.String:
				cells[i] = strconv.Quote(cells[i])
			case f.Type.Kind == ir.Time:
				cells[i] += "000000" // from milliseconds
			}
		}
		set.Entries += strings.Join(cells, "\t") + "\n"
	}
}
