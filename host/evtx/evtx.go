// Package evtx reads Windows event logs, and gives each record as JSON.
//
// A file is a header and then chunks of 64 KiB, each of which decodes without the others. A full log
// overwrites its oldest chunk, and Windows updates the header only now and then, so the chunks are
// found by the file's size and ordered by their own first records.
package evtx

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
)

// Magic starts every event log.
const Magic = "ElfFile\x00"

const (
	fileHeaderSize = 4096
	chunkSize      = 64 << 10
	// noChecksums is a flag of both kinds of header.
	noChecksums = 4
)

var le = binary.LittleEndian

// Damage is a part of a file that cannot be read, or trusted. Reading can go on after it.
type Damage struct {
	Offset int64 // in the file
	Cause  string
}

func (d *Damage) Error() string {
	return fmt.Sprintf("the event log is damaged at byte %d: %s", d.Offset, d.Cause)
}

// Reader gives the records of a log, oldest first.
type Reader struct {
	file      io.ReaderAt
	size      int64
	unchecked bool    // the file has no checksums
	places    []place // of the chunks that are still to be read
	total     int
	damage    []*Damage // to be given before the next record
	last      *Damage   // to be given after all of them
	chunk     chunk
}

// place is where a chunk lies, in the file and among the records.
type place struct {
	offset int64
	first  uint64
	inUse  bool // so it is damaged if it is blank
}

// NewReader finds the chunks of a file that starts with Magic.
func NewReader(file io.ReaderAt, size int64) (*Reader, error) {
	r := &Reader{file: file, size: size}
	if size < fileHeaderSize {
		r.last = &Damage{size, "the file ends within its header"}
		return r, nil
	}
	header := make([]byte, 128)
	if _, err := file.ReadAt(header, 0); err != nil {
		return nil, err
	}
	counted := int64(le.Uint16(header[42:]))
	r.unchecked = le.Uint32(header[120:])&noChecksums != 0
	if !r.unchecked && crc32.ChecksumIEEE(header[:120]) != le.Uint32(header[124:]) {
		r.damage, counted = append(r.damage, &Damage{0, "the file's header fails its checksum"}), 0
	} else if major := le.Uint16(header[38:]); major != 3 {
		return nil, fmt.Errorf("it is an event log of version %d.%d, and only version 3 can be read", major, le.Uint16(header[36:]))
	}
	if err := r.findChunks(counted); err != nil {
		return nil, err
	}
	if r.total = len(r.places); int64(r.total) < counted {
		r.last = &Damage{size, fmt.Sprintf("the file ends before chunk %d of %d", r.total+1, counted)}
	}
	return r, nil
}

func (r *Reader) findChunks(counted int64) error {
	head := make([]byte, chunkHeaderSize+recordHeaderSize)
	var first uint64 // a chunk that does not tell stays behind the one before it
	for offset := int64(fileHeaderSize); offset < r.size; offset += chunkSize {
		clear(head)
		if _, err := r.file.ReadAt(head, offset); err != nil && err != io.EOF {
			return err
		}
		if string(head[:len(chunkMagic)]) == chunkMagic {
			counted = max(counted, int64(len(r.places)))
		}
		if r.headerFault(head) == "" {
			first = le.Uint64(head[24:])
		} else if record := head[chunkHeaderSize:]; string(record[:len(recordMagic)]) == recordMagic {
			first = le.Uint64(record[8:])
		}
		r.places = append(r.places, place{offset: offset, first: first})
	}
	for i := range min(counted, int64(len(r.places))) {
		r.places[i].inUse = true
	}
	slices.SortStableFunc(r.places, func(a, b place) int { return cmp.Compare(a.first, b.first) })
	return nil
}

// Append appends the next record to out, as JSON with no line break. It gives io.EOF at the end.
// More may follow a *Damage.
func (r *Reader) Append(out []byte) ([]byte, error) {
	for {
		var damage *Damage
		switch {
		case len(r.damage) > 0:
			damage, r.damage = r.damage[0], r.damage[1:]
		case r.chunk.more():
			var found bool
			if out, found, damage = r.chunk.appendRecord(out); found {
				return out, nil
			}
		case r.chunk.cut != nil:
			damage, r.chunk.cut = r.chunk.cut, nil
		case len(r.places) > 0:
			if err := r.load(r.places[0]); err != nil {
				return out, err
			}
			r.places = r.places[1:]
		case r.last != nil:
			damage, r.last = r.last, nil
		default:
			return out, io.EOF
		}
		if damage != nil {
			return out, damage
		}
	}
}

// Progress is the part of the file that has been read, from 0 to 1.
func (r *Reader) Progress() float64 { return 1 - float64(len(r.places))/float64(max(r.total, 1)) }
