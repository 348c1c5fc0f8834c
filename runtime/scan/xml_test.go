package scan

import (
	"encoding/xml"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// traceDocuments spells each document as "LINE:name=content", or its error.
func traceDocuments(s *XML) []string { return traceChildren(s, 0) }

func traceChildren(s *XML, depth int) (trace []string) {
	for s.Child() || s.Err() != nil {
		head := fmt.Sprintf("%d:%s=", s.Line(), s.Name())
		if content := s.Content(); s.Err() == nil {
			trace = append(trace, head+string(content))
		} else if trace = append(trace, failure(s.Err())); !s.Recover(depth) {
			break
		}
	}
	return trace
}

// addText joins neighbouring pieces of text.
func addText(trace []string, text []byte) []string {
	if last := len(trace) - 1; last >= 0 && trace[last][0] == '"' {
		trace[last] += string(text)
		return trace
	}
	return append(trace, `"`+string(text))
}

// spaced hides that encoding/xml leaves line breaks in attributes.
var spaced = strings.NewReplacer("\n", " ", "\t", " ")

func traceXML(s *XML) (trace []string) {
	for {
		switch s.Next() {
		case Start:
			tag := fmt.Sprintf("<{%s}%s", s.Space(), s.Name())
			if s.Space() == nil { // encoding/xml gives an unbound prefix as the namespace
				tag = fmt.Sprintf("<{%s}%s", s.Prefix(), s.Name())
			}
			for _, a := range s.Attrs() {
				tag += fmt.Sprintf(" %s=%q", a.Name, spaced.Replace(string(a.Value)))
			}
			trace = append(trace, tag)
		case End:
			trace = append(trace, ">")
		case Chars:
			trace = addText(trace, s.Text())
		default:
			if s.Err() != nil {
				return []string{failure(s.Err())}
			}
			return trace
		}
	}
}

func traceStandardXML(text string) (trace []string, err error) {
	d := xml.NewDecoder(strings.NewReader(text))
	for depth := 0; ; {
		token, err := d.Token()
		switch token := token.(type) {
		case xml.StartElement:
			tag := fmt.Sprintf("<{%s}%s", token.Name.Space, token.Name.Local)
			for _, a := range token.Attr {
				if a.Name.Space != "xmlns" && a.Name != (xml.Name{Local: "xmlns"}) {
					tag += fmt.Sprintf(" %s=%q", a.Name.Local, spaced.Replace(a.Value))
				}
			}
			trace, depth = append(trace, tag), depth+1
		case xml.EndElement:
			trace, depth = append(trace, ">"), depth-1
		case xml.CharData:
			if depth > 0 {
				trace = addText(trace, token)
			}
		case xml.Directive:
			if !strings.HasPrefix(string(token), "DOCTYPE") || strings.Contains(string(token), "<?") {
				return nil, fmt.Errorf("incomparable: %s", token)
			}
		case nil:
			return trace, err
		}
	}
}

var (
	// forgiven matches what encoding/xml refuses and XML reads, since it is plain what is meant.
	forgiven = regexp.MustCompile(`illegal character code|invalid UTF-8|unescaped ]]>|"--" not allowed|invalid XML name|unsupported version|` +
		`CharsetReader|expected target name|incomparable`)
	// reserved matches names that encoding/xml gives a meaning of its own, or checks more strictly.
	reserved = regexp.MustCompile(`xml:|<xmlns|["']xmlns["']|:[^\s<>=]*:|[^\x00-\x7f]`)
)

func FuzzXML(f *testing.F) {
	for _, seed := range []string{
		`<?xml version="1.0"?><!DOCTYPE a [<!ENTITY e "x>"><!-- ' -->]><a b="1" c = '2&quot;'>x<b/>y</a >`,
		`<a xmlns="u" xmlns:p="v"><p:b p:c="1"><c xmlns=""/></p:b><q:d/></a><b/>`,
		"<a>&lt;&#65;&#x1F600;\r\n<![CDATA[<&\r]]]]><!-- > --><?p >?>é</a>", "<a b='\r\n&amp;'/>",
		`<a><b></a>`, `<a b=1/>`, `<a b/>`, `<a>&e;</a>`, `<a>&#0;&</a>`, `</a>`, `<a b="<"/>`, `<1/>`, `<a><![CDAT[]]></a>`, `<a/ >`, `x<a/>`,
		`<a><b c="1" d='2'>&amp;<longer-than-eight/></b><longer-than-sixteen>x</longer-than-sixteen></a>`,
	} {
		f.Add(seed)
	}
	s := XML{Decoded: true}
	f.Fuzz(func(t *testing.T, text string) {
		everyWay(t, &s, text, func(s *XML) []string { return causesDropped(traceDocuments(s)) })
		got := everyWay(t, &s, text, func(s *XML) []string { return causesDropped(traceXML(s)) })
		s.Reset([]byte(text+strings.Repeat(" ", 16)), Position{})
		for s.Child() {
			s.Skip()
		}
		refused := len(got) > 0 && got[0][0] == '!'
		if refused != (s.Err() != nil) {
			t.Fatalf("%q: Next gave %q, and Skip %v", text, got, s.Err())
		}
		want, err := traceStandardXML(text)
		switch {
		case refused && (err != io.EOF || strings.Contains(s.Err().Error(), "outside any element")):
		case refused:
			t.Fatalf("%q: %v, but encoding/xml reads it", text, s.Err())
		case err == io.EOF && slices.Equal(got, want) || forgiven.MatchString(err.Error()) || reserved.MatchString(strings.ReplaceAll(text, "é", "")):
		default:
			t.Fatalf("%q:\n got %q\nwant %q, %v", text, got, want, err)
		}
	})
}

func TestXMLDocuments(t *testing.T) {
	utf16 := func(order unicode.Endianness, mark unicode.BOMPolicy) string {
		text, _ := unicode.UTF16(order, mark).NewEncoder().String("<?xml version='1.0' encoding='UTF-16'?>\n<a>é😀</a>")
		return text
	}
	for text, want := range map[string][]string{
		"\ufeff<a>1<b>2</b>3</a>\n\n<p:b/>":                                  {"1:a=123", "3:b="},
		"<a>\n<b></a>\n<c>1</c>":                                             {"!2 invalid XML: found </a> where </b> should be", "3:c=1"},
		"<a>x & y<ab/>\n<a>1</a>":                                            {"!1 invalid XML: an '&'", "2:a=1"},
		"<a b=1/><c/><a b><d/></a><e/>":                                      {"!1", "1:c=", "!1", "1:e="},
		"junk\n<a/></b><c>":                                                  {"!1 invalid XML: there is text outside", "2:a=", "!2", "!2 invalid XML: the input ends before </c>"},
		`<!DOCTYPE a [<!ENTITY e SYSTEM "other.txt">]><a>&e;</a>`:            {"!1 invalid XML: the entity &e; is not built into XML"},
		`<!DOCTYPE a [<!ENTITY e "x"><?p ' ?>]><a>&e;</a>`:                   {"!1 invalid XML: the entity &e;"},
		"<?xml version='1.0' encoding='ISO-8859-1'?>\n<a>\xe9\x80</a>\n<b/>": {"2:a=é€", "3:b="},
		"<?xml version='1.0' encoding='utf-16'?><a>é</a>":                    {"1:a=é"},
		"<?xml version='1.0' encoding='koi8-r'?><a>\xe9</a>":                 {`!1 invalid XML: the encoding "koi8-r"`},
		utf16(unicode.LittleEndian, unicode.UseBOM):                          {"2:a=é😀"},
		utf16(unicode.BigEndian, unicode.UseBOM):                             {"2:a=é😀"},
		utf16(unicode.LittleEndian, unicode.IgnoreBOM):                       {"2:a=é😀"},
	} {
		expect(t, text, everyWay(t, new(XML), text, traceDocuments), want)
	}
}

func TestXMLInWrapper(t *testing.T) {
	const text = "<all>\n<a k='1' p:k='2'/>\n<a><b></a>\n<a>3</a>\n"
	got := everyWay(t, new(XML), text, func(s *XML) []string {
		s.Next()
		s.Child()
		value, _ := s.Attr("k")
		trace := []string{string(value)}
		s.Skip()
		return append(trace, traceChildren(s, 1)...)
	})
	expect(t, text, got, []string{"1", "!3", "4:a=3", "!5 invalid XML: the input ends before </all>"})
}
