package compiler_test

import (
	"reflect"
	"testing"

	"github.com/cepgen/cepgen/compiler"
)

func TestACloneIsEqualAndApart(t *testing.T) {
	for _, path := range archives(t) {
		for _, e := range examples(t, path) {
			program, _ := compiler.Compile(e.sources, compiler.Options{})
			if program == nil {
				continue
			}
			before, clone := dump(program), program.Clone()
			if !reflect.DeepEqual(program, clone) {
				t.Errorf("%s, %s: the clone differs", path, e.name)
			}
			checkInvariants(t, clone)
			for _, q := range clone.Queries {
				if q.Output != nil && q.Output.Query != q {
					t.Errorf("%s, %s: the events of %s come from another query", path, e.name, q.Name)
				}
				q.Columns, q.Vars[0].Name, q.Vars[0].Event.Time.Name = nil, "changed", "changed"
			}
			if dump(program) != before {
				t.Errorf("%s, %s: a change to the clone shows in the program", path, e.name)
			}
		}
	}
}
