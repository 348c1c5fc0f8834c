package snapshot

// A snapshot's body lies in a frame: its mark, version and length before it, and a checksum after.

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"math"
)

const versionSize, lengthSize, sumSize = 4, 8, 4

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// errShort is the one damage that more bytes could mend.
var errShort = fmt.Errorf("%w: it ends too soon", ErrDamaged)

func frameHead(length int64) []byte {
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint32([]byte(magic), Version), uint64(length))
}

// Seal frames the body of a snapshot.
func Seal(body []byte) []byte {
	data := append(frameHead(int64(len(body))), body...)
	return binary.LittleEndian.AppendUint32(data, crc32.Checksum(data, castagnoli))
}

// Open reads one snapshot and no further, checks it, and returns its body.
func Open(r io.Reader) ([]byte, error) {
	f, err := openFrame(r)
	if err != nil {
		return nil, err
	}
	body, _ := io.ReadAll(f) // finish has any error
	if err := f.finish(); err != nil {
		return nil, err
	}
	return body, nil
}

// frame reads a body, which is not to be trusted until finish has passed it.
type frame struct {
	r    io.Reader
	left int64
	sum  uint32
	err  error
}

func openFrame(r io.Reader) (*frame, error) {
	f, head := &frame{r: r}, make([]byte, len(magic)+versionSize+lengthSize)
	if f.fill(head); f.err != nil {
		return nil, f.err
	}
	head, isSnapshot := bytes.CutPrefix(head, []byte(magic))
	if !isSnapshot {
		return nil, fmt.Errorf("%w, or is no snapshot at all", ErrDamaged)
	}
	f.left = int64(min(binary.LittleEndian.Uint64(head[versionSize:]), math.MaxInt64))
	if version := binary.LittleEndian.Uint32(head); version == 0 || version > Version {
		if err := f.finish(); err != nil {
			return nil, err
		}
		return nil, fmt.Errorf("cepgen: the snapshot is of version %d, and this cepgen reads up to %d: upgrade it", version, Version)
	}
	return f, nil
}

func (f *frame) fill(p []byte) {
	if f.err != nil {
		return
	}
	if _, f.err = io.ReadFull(f.r, p); f.err == io.EOF || f.err == io.ErrUnexpectedEOF {
		f.err = errShort
	}
	f.sum = crc32.Update(f.sum, castagnoli, p)
}

// Read fills p, or as much of it as the body has left.
func (f *frame) Read(p []byte) (int, error) {
	if f.left == 0 {
		return 0, io.EOF
	}
	p = p[:min(int64(len(p)), f.left)]
	if f.fill(p); f.err != nil {
		return 0, f.err
	}
	f.left -= int64(len(p))
	return len(p), nil
}

// finish reads to the end of the snapshot, and checks it.
func (f *frame) finish() error {
	_, _ = io.Copy(io.Discard, f) // f.err has any error
	want, sum := f.sum, make([]byte, sumSize)
	if f.fill(sum); f.err == nil && binary.LittleEndian.Uint32(sum) != want {
		return fmt.Errorf("%w: its checksum does not hold", ErrDamaged)
	}
	return f.err
}
