package state

import (
	"hash/crc32"
	"io"
)

const (
	samples    = 64
	sampleSize = 16 << 10
)

// Fingerprint identifies the first Size bytes of a file. Up to 1 MiB it covers all of them; beyond
// that, stretches that are spread evenly from the first byte to the last.
type Fingerprint struct {
	Size int64  `json:"size"`
	Sum  uint32 `json:"sum"`
}

// Take returns the fingerprint of a file's start. The error is io.EOF if the file is shorter.
func Take(file io.ReaderAt, size int64) (Fingerprint, error) {
	f := Fingerprint{Size: size}
	buffer := make([]byte, sampleSize)
	for i := int64(0); i < samples && i*sampleSize < size; i++ {
		start := i * sampleSize
		if size > samples*sampleSize {
			start = (size - sampleSize) * i / (samples - 1)
		}
		sample := buffer[:min(sampleSize, size-start)]
		if n, err := file.ReadAt(sample, start); n < len(sample) {
			return f, err
		}
		f.Sum = crc32.Update(f.Sum, castagnoli, sample)
	}
	return f, nil
}

// Fits reports whether a file starts with what f was taken from.
func (f Fingerprint) Fits(file io.ReaderAt) bool {
	found, err := Take(file, f.Size)
	return err == nil && found == f
}
