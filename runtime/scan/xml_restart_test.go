package scan

import (
	"fmt"
	"strings"
	"testing"
)

func traceRecords(s *XML) (trace []string) {
	for s.Child() || s.Err() != nil {
		line := s.Line()
		if s.Err() == nil {
			s.BeginRecord()
		}
		if content := s.Content(); s.Err() == nil {
			s.EndRecord()
			trace = append(trace, fmt.Sprintf("%d:%s", line, content))
		} else if trace = append(trace, "!"); !s.Recover(0) {
			break
		}
	}
	return trace
}

func TestARecordCutAnywhereCostsNoOther(t *testing.T) {
	const record = `<p:rec at="1" b='2'><rec>a&amp;b</rec><e/><!-- c --></p:rec>`
	for size := 1; size < strings.Index(record, "<!--")+len("<!-"); size++ {
		text := record + "\n" + record[:size] + "\r\n  " + record + "\n" + record + "\n"
		expect(t, text, everyWay(t, new(XML), text, traceRecords), []string{"1:a&b", "!", "3:a&b", "4:a&b"})
	}
}

func TestASoundRecordMayHoldItsOwnTag(t *testing.T) {
	const text = "<a>1\n<a>2</a></a>\n<a>\n<ab>3</ab>"
	expect(t, text, everyWay(t, new(XML), text, traceRecords), []string{"1:1\n2", "!"})
}

func TestLineBreaksInAttributes(t *testing.T) {
	const text = "<a b='one\r\ntwo\nthree\tfour\r&#10;&#9;\x01'/>"
	got := everyWay(t, new(XML), text, func(s *XML) []string {
		s.Next()
		value, _ := s.Attr("b")
		return []string{string(value)}
	})
	expect(t, text, got, []string{"one two three four \n\t\x01"})
	var k Skeleton
	if k.CutXML([]byte("<a b='x'/>")); !k.Fits([]byte("<a b='y z'/>")) || k.Fits([]byte("<a b='y\nz'/>")) {
		t.Error("a skeleton must take a value only as it is written")
	}
}
