package input

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"

	"github.com/cepgen/cepgen/runtime/scan"
)

var (
	utf16LE = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	utf16BE = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
)

// byteOrderMarks is wider than unicode.BOMOverride, which takes UTF-32 for UTF-16.
var byteOrderMarks = []struct {
	mark     string
	encoding encoding.Encoding
}{
	{"\xff\xfe\x00\x00", utf32.UTF32(utf32.LittleEndian, utf32.ExpectBOM)},
	{"\x00\x00\xfe\xff", utf32.UTF32(utf32.BigEndian, utf32.ExpectBOM)},
	{"\xff\xfe", unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM)},
	{"\xfe\xff", unicode.UTF16(unicode.BigEndian, unicode.ExpectBOM)},
}

// decode gives data as UTF-8, without a byte-order mark.
func (in *Input) decode(data *lookahead, name string) (*lookahead, error) {
	found, err := findEncoding(data, name)
	if err != nil {
		return nil, err
	}
	if found != nil {
		in.holes = &holeSkipper{source: found.NewDecoder().Reader(data)}
		return &lookahead{source: in.holes}, nil
	}
	return in.asUTF8(data), nil
}

func (in *Input) asUTF8(data io.Reader) *lookahead {
	in.guesser = &encodingGuesser{source: data}
	in.holes = &holeSkipper{source: in.guesser}
	return &lookahead{source: in.holes}
}

// findEncoding goes by a byte-order mark, or else by the user's choice, zero bytes
// or an XML declaration. It gives nil for what should be UTF-8.
func findEncoding(data *lookahead, name string) (found encoding.Encoding, err error) {
	if name != "" {
		if found, err = encodingNamed(name); err != nil {
			return nil, err
		}
	}
	head := data.signature()
	if rest, ok := bytes.CutPrefix(head, []byte("\ufeff")); ok {
		data.head = rest
		return nil, nil
	}
	for _, m := range byteOrderMarks {
		if bytes.HasPrefix(head, []byte(m.mark)) {
			return m.encoding, nil
		}
	}
	if found == nil {
		found = unmarkedUTF16(head)
	}
	if found != nil || !bytes.HasPrefix(head, []byte("<?xm")) {
		return found, nil
	}
	head = data.until(func(head []byte) bool { return bytes.IndexByte(head, '>') >= 0 })
	declaration, _, _ := bytes.Cut(head, []byte(">"))
	name = strings.ToLower(string(scan.DeclaredEncoding(declaration)))
	if name == "" || strings.HasPrefix(name, "utf") || strings.HasSuffix(name, "ascii") {
		return nil, nil // a declaration that reads byte by byte is not UTF-16, whatever it says
	}
	return encodingNamed(name)
}

func encodingNamed(name string) (encoding.Encoding, error) {
	for _, spelling := range []string{name, strings.ReplaceAll(name, "-", "")} {
		if found, err := htmlindex.Get(spelling); err == nil && found != encoding.Replacement {
			return found, nil
		}
	}
	return nil, fmt.Errorf("the encoding %q is not known; --encoding takes names such as utf-8, utf-16le, windows-1250 and shift_jis", name)
}

// unmarkedUTF16 looks for the zero bytes that UTF-16 puts beside each delimiter and digit.
func unmarkedUTF16(head []byte) encoding.Encoding {
	head = head[:min(len(head), 1024)]
	var zeros [2]int
	for i, c := range head {
		if c == 0 {
			zeros[i%2]++
		}
	}
	switch enough := len(head) / 8; {
	case zeros[1] > enough && zeros[1] > 4*zeros[0]:
		return utf16LE
	case zeros[0] > enough && zeros[0] > 4*zeros[1]:
		return utf16BE
	}
	return nil
}

// encodingGuesser passes UTF-8 on as it is, and reads other bytes as Windows-1252. It must work as
// it goes, since the first byte outside ASCII may lie anywhere.
type encodingGuesser struct {
	source    io.Reader
	converted atomic.Bool

	partial []byte // the start of a character, from the last read
	buffer  []byte
	ready   []byte // the end of buffer that has not been read
	err     error
}

func (g *encodingGuesser) Read(p []byte) (int, error) {
	for len(g.ready) == 0 {
		if g.err != nil {
			return 0, g.err
		}
		space := p
		if len(p) < 2*utf8.UTFMax {
			space = make([]byte, 2*utf8.UTFMax)
		}
		text := g.readCharacters(space)
		if !utf8.Valid(text) {
			g.ready = g.convert(text)
		} else if len(space) != len(p) {
			g.ready = text
		} else {
			return len(text), nil
		}
	}
	n := copy(p, g.ready)
	g.ready = g.ready[n:]
	return n, nil
}

// readCharacters reads into space, and keeps back a character that is not complete.
func (g *encodingGuesser) readCharacters(space []byte) []byte {
	kept := copy(space, g.partial)
	n, err := g.source.Read(space[kept:])
	text := space[:kept+n]
	g.partial, g.err = g.partial[:0], err
	for i := len(text) - 1; err == nil && i >= max(0, len(text)-utf8.UTFMax+1); i-- {
		if !utf8.FullRune(text[i:]) {
			g.partial = append(g.partial, text[i:]...)
			return text[:i]
		}
	}
	return text
}

// convert reads each line that is mostly not UTF-8 as Windows-1252: all of it, since some pairs of that
// encoding's characters happen to be valid UTF-8, and no more, since logs mix the two.
func (g *encodingGuesser) convert(text []byte) []byte {
	g.converted.Store(true)
	g.buffer = g.buffer[:0]
	western := charmap.Windows1252.NewDecoder()
	for line := range bytes.Lines(text) {
		if !validCharacters(line) {
			g.buffer, _, _ = transform.Append(western, g.buffer, line) // every byte has a meaning
			continue
		}
		for len(line) > 0 {
			r, size := utf8.DecodeRune(line)
			if size == 1 {
				r = charmap.Windows1252.DecodeByte(line[0])
			}
			g.buffer, line = utf8.AppendRune(g.buffer, r), line[size:]
		}
	}
	return g.buffer
}

// validCharacters reports whether most of the characters outside ASCII are valid UTF-8.
func validCharacters(line []byte) bool {
	balance := 0
	for len(line) > 0 {
		r, size := utf8.DecodeRune(line)
		if line = line[size:]; size > 1 {
			balance++
		} else if r == utf8.RuneError {
			balance--
		}
	}
	return balance > 0
}

// withLineFeeds turns carriage returns into line feeds, if they are what ends the lines of text.
func withLineFeeds(text *lookahead) *lookahead {
	head := text.signature()
	if first := bytes.TrimSpace(head); len(first) == 0 || first[0] != '{' && first[0] != '[' && first[0] != '<' {
		head = text.until(func(head []byte) bool { return bytes.ContainsAny(head, "\r\n") })
	}
	if bytes.Count(head, []byte("\r")) <= 2*bytes.Count(head, []byte("\n")) {
		return text
	}
	return &lookahead{source: &lineFeeder{source: text}}
}

// lineFeeder turns CR, and CR LF, into LF.
type lineFeeder struct {
	source  io.Reader
	afterCR bool
}

func (f *lineFeeder) Read(p []byte) (int, error) {
	n, err := f.source.Read(p)
	out := p[:0]
	for _, c := range p[:n] {
		if c == '\r' {
			out = append(out, '\n')
		} else if c != '\n' || !f.afterCR {
			out = append(out, c)
		}
		f.afterCR = c == '\r'
	}
	return len(out), err
}
