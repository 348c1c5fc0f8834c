package scan

import (
	"slices"
	"testing"
)

func TestSkeletons(t *testing.T) {
	const element, record = `<a k="1"> <b>x</b><c/></a>`, `{"type":"a","b":["x",1],"c":{"type":true},"d":null}`
	for _, c := range []struct {
		like, text string
		want       []string // nil if it does not fit
	}{
		{element, `<a k=""> <b> y z </b><c/></a>`, []string{"", "y z"}},
		{element, `<a k="1"> <b>&lt;</b><c/></a>`, nil},
		{element, `<a k="1"> <b>x</c><c/></a>`, nil},
		{element, `<a k="1"> <b>x</b><c/></a`, nil},
		{record, `{"type":"a","b":["y z",-2.5e1],"c":{"type":false},"d":null}`, []string{"y z", "-2.5e1", "false"}},
		{record, `{"type":"b","b":["x",1],"c":{"type":true},"d":null}`, nil},
		{record, `{"type":"a","b":["x",01],"c":{"type":true},"d":null}`, nil},
		{record, `{"type":"a","b":["\n",1],"c":{"type":true},"d":null}`, nil},
	} {
		var k Skeleton
		if like := []byte(c.like); !k.CutJSON(like, `"type":`) && !k.CutXML(like) {
			t.Fatalf("%s has no skeleton", c.like)
		}
		var got []string
		if k.Fits([]byte(c.text)) {
			for _, h := range k.Holes {
				got = append(got, c.text[h.Start:h.End])
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.text, got, c.want)
		}
	}
}
