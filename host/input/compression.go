package input

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
)

// unreadable lists the kinds of file that get given by mistake, by their first bytes.
var unreadable = []struct{ magic, advice string }{
	{"PK\x03\x04", "a zip archive or a spreadsheet; unpack it, or save it as CSV"},
	{"\xd0\xcf\x11\xe0", "an Office document; save it as CSV"},
	{"\x28\xb5\x2f\xfd", "compressed with zstd; pipe it through zstd -dc"},
	{"\xfd7zX", "compressed with xz; pipe it through xz -dc"},
	{"BZh9", "compressed with bzip2; pipe it through bzip2 -dc"},
	{"\x04\x22\x4d\x18", "compressed with lz4; pipe it through lz4 -dc"},
	{"\x1f\x8b", "gzipped twice; pipe it through gzip -dc"},
	{"7z\xbc\xaf", "a 7-Zip archive; unpack it"},
	{"Rar!\x1a", "a RAR archive; unpack it"},
	{"PAR1\x15", "a Parquet file; export it as CSV or JSON lines"},
}

func decompress(data *lookahead) (*lookahead, error) {
	if bytes.HasPrefix(data.signature(), []byte("\x1f\x8b")) {
		packed := bufio.NewReader(data)
		r, err := gzip.NewReader(packed)
		if err != nil {
			return nil, gzipError(err)
		}
		data = &lookahead{source: &gunzipper{packed: packed, member: r}}
	}
	for _, kind := range unreadable {
		if bytes.HasPrefix(data.signature(), []byte(kind.magic)) {
			return nil, errors.New("it is " + kind.advice)
		}
	}
	if isTar(data) {
		return nil, errors.New("it is a tar archive; unpack it, and give its files or their folder")
	}
	return data, nil
}

// isTar looks for the magic word, which follows the first file's name and other fields padded with zeros.
func isTar(data *lookahead) bool {
	const at = 257
	head := data.until(func(head []byte) bool {
		return len(head) >= at+8 || bytes.ContainsAny(head, "\r\n") || !bytes.Contains(head, []byte("\x00\x00\x00\x00")) || head[0] == 0
	})
	magic := head[min(at, len(head)):]
	return bytes.HasPrefix(magic, []byte("ustar\x00")) || bytes.HasPrefix(magic, []byte("ustar  \x00"))
}

// gunzipper says where its errors come from. Unlike gzip.Reader, it gives all of one member before
// it waits for the next.
type gunzipper struct {
	packed *bufio.Reader
	member *gzip.Reader
	ended  bool // the member
}

func (g *gunzipper) Read(p []byte) (n int, err error) {
	if g.ended {
		err = g.member.Reset(g.packed)
	}
	if err == nil {
		g.member.Multistream(false)
		n, err = g.member.Read(p)
		if g.ended = err == io.EOF; g.ended {
			err = nil
		}
	}
	if err != nil && err != io.EOF {
		err = gzipError(err)
	}
	return n, err
}

func gzipError(err error) error { return fmt.Errorf("the gzip data is cut short or damaged: %w", err) }
