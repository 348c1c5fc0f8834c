package input

import (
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
	{"PAR1\x15", "a Parquet file; export it as CSV or JSON lines"},
	{"ElfFile\x00", "a Windows event log; export it as XML"},
}

func decompress(data *lookahead) (*lookahead, error) {
	if bytes.HasPrefix(data.signature(), []byte("\x1f\x8b")) {
		r, err := gzip.NewReader(data)
		if err != nil {
			return nil, gzipError(err)
		}
		data = &lookahead{source: gunzipper{r}}
	}
	for _, kind := range unreadable {
		if bytes.HasPrefix(data.signature(), []byte(kind.magic)) {
			return nil, errors.New("it is " + kind.advice)
		}
	}
	return data, nil
}

// gunzipper says where its errors come from.
type gunzipper struct{ source io.Reader }

func (g gunzipper) Read(p []byte) (int, error) {
	n, err := g.source.Read(p)
	if err != nil && err != io.EOF {
		err = gzipError(err)
	}
	return n, err
}

func gzipError(err error) error { return fmt.Errorf("the gzip data is cut short or damaged: %w", err) }
