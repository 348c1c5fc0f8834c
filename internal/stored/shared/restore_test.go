package shared

import (
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
)

var addSample = flag.Bool("add-sample", false, "write the sample, if there is none")

func TestTheSampleOpens(t *testing.T) {
	const sample = "testdata/v2.snapshot"
	var got strings.Builder
	m := NewMatcher(Handlers{
		Paths: func(m *PathsMatch) { fmt.Fprintf(&got, "%d-%d ", m.B, m.C) },
		Kinds: func(m *KindsMatch) { fmt.Fprint(&got, m.Kinds, " ") },
	}, Options{})
	data, err := os.ReadFile(sample)
	if err != nil && *addSample {
		var taken bytes.Buffer
		err = nil
		for i, n := range []int64{0, 1, 2, 1, 2} {
			err = cmp.Or(err, m.PushA(&A{Ts: int64(i), N: n}))
		}
		err = cmp.Or(err, m.Snapshot(&taken), os.WriteFile(sample, taken.Bytes(), 0o644))
		data = taken.Bytes()
	}
	if err := cmp.Or(err, m.Restore(bytes.NewReader(data)), m.PushB(&B{Ts: 9})); err != nil {
		t.Fatal(err)
	}
	if want := "1-2 1-4 2-4 3-4 [0 1 2] [1 2] [2 1] [1 2] [2] "; got.String() != want {
		t.Errorf("got %s\nwant %s", &got, want)
	}
}
