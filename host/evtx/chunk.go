package evtx

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
)

const (
	chunkMagic       = "ElfChnk\x00"
	chunkHeaderSize  = 512
	recordMagic      = "**\x00\x00"
	recordHeaderSize = 24 // the magic word, the size, the number and a time
	recordEndSize    = 4  // the size again
)

// chunk finds the records of one chunk. After damage it looks for the next whole one, since a record
// that is read with a warning serves better than one that is left out.
type chunk struct {
	decoder
	offset int64 // in the file
	at     int   // of the next record
	// end is where the header says that the records end. Past it lie the remains of overwritten ones,
	// but also new ones that the header does not count yet, which their numbers tell apart.
	end      int
	headless bool    // the header is damaged, so only the numbers tell
	number   uint64  // of the last record
	cut      *Damage // the file ends within the chunk
}

// headerFault says what is wrong with a chunk's header, or gives "".
func (r *Reader) headerFault(header []byte) string {
	if string(header[:len(chunkMagic)]) != chunkMagic {
		return "a chunk does not start with its signature"
	}
	sum := crc32.Update(crc32.ChecksumIEEE(header[:120]), crc32.IEEETable, header[128:chunkHeaderSize])
	if r.checks(header) && sum != le.Uint32(header[124:]) {
		return "a chunk's header fails its checksum"
	}
	if le.Uint32(header[48:]) > chunkSize {
		return "a chunk's header puts its end outside it"
	}
	return ""
}

func (r *Reader) checks(header []byte) bool {
	return !r.unchecked && le.Uint32(header[120:])&noChecksums == 0
}

func (r *Reader) load(p place) error {
	c := &r.chunk
	data := slices.Grow(c.data[:0], chunkSize)[:min(chunkSize, r.size-p.offset)]
	n, err := r.file.ReadAt(data, p.offset)
	if err != nil && err != io.EOF {
		return err
	}
	data = data[:n]
	c.reset(data)
	c.offset, c.at, c.end, c.headless, c.number = p.offset, n, n, false, 0
	blank := len(bytes.TrimLeft(data, "\x00")) == 0
	if blank && !p.inUse {
		return nil // Windows makes room ahead
	}
	if n < chunkSize {
		c.cut = &Damage{p.offset + int64(n), "the file ends within a chunk"}
	}
	if n < chunkHeaderSize {
		return nil
	}
	c.at = chunkHeaderSize
	fault := r.headerFault(data)
	if c.headless = fault != ""; !c.headless {
		c.end, c.number = max(int(le.Uint32(data[48:])), chunkHeaderSize), le.Uint64(data[24:])-1
		if c.end <= n && r.checks(data) && crc32.ChecksumIEEE(data[chunkHeaderSize:c.end]) != le.Uint32(data[52:]) {
			fault = "a chunk's records fail their checksum"
		}
	}
	if blank {
		r.damage = append(r.damage, &Damage{p.offset, "a chunk that was in use holds only zeros"})
	} else if fault != "" {
		r.damage = append(r.damage, &Damage{p.offset, fault + "; those of its records that are whole are read as they stand"})
	}
	return nil
}

func (c *chunk) more() bool { return c.at < len(c.data) }

// sizeAt returns the size of the record at an index, or 0 if no whole one is there.
func (c *chunk) sizeAt(at int) int {
	rest := c.data[at:]
	if len(rest) < recordHeaderSize || string(rest[:len(recordMagic)]) != recordMagic {
		return 0
	}
	size := le.Uint32(rest[4:])
	if size < recordHeaderSize+recordEndSize || size > uint32(len(rest)) || le.Uint32(rest[size-recordEndSize:]) != size {
		return 0
	}
	return int(size)
}

// appendRecord moves on by one record, or by a stretch that holds none.
func (c *chunk) appendRecord(out []byte) (_ []byte, found bool, _ *Damage) {
	start, size := c.at, c.sizeAt(c.at)
	var number uint64
	if size > 0 {
		number = le.Uint64(c.data[start+8:])
	}
	switch {
	case start >= c.end && (size == 0 || number != c.number+1):
		c.at = len(c.data)
		return out, false, nil
	case size == 0:
		return out, false, c.skipDamage()
	case c.headless && number < c.number:
		c.at += size
		return out, false, nil
	}
	c.at, c.number = start+size, number
	record, err := c.appendJSON(out, start+recordHeaderSize, c.at-recordEndSize)
	if err != nil {
		return out, false, &Damage{c.offset + int64(start), fmt.Sprintf("record %d %v", number, err)}
	}
	return record, true, nil
}

// skipDamage moves to the next whole record. It gives nil if the loss is told otherwise.
func (c *chunk) skipDamage() *Damage {
	start, end := c.at, min(c.end, len(c.data))
	for c.at++; c.at < end && c.sizeAt(c.at) == 0; c.at++ {
	}
	if c.at == len(c.data) && (c.headless || c.cut != nil) {
		return nil
	}
	if !c.headless {
		c.number++
	}
	return &Damage{c.offset + int64(start), fmt.Sprintf("%d bytes hold no whole record", c.at-start)}
}
