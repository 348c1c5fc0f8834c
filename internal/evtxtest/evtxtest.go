// Package evtxtest writes small Windows event logs for tests.
package evtxtest

import (
	"encoding/binary"
	"hash/crc32"
	"time"
	"unicode/utf16"
)

// The sizes of a file's parts.
const (
	HeaderSize = 4096
	ChunkSize  = 64 << 10
)

var le = binary.LittleEndian

// XML is a piece of binary XML. It writes itself into a chunk, since names and templates are known by their offsets.
type XML func(*Chunk)

// Chunk is a chunk that is being written.
type Chunk struct {
	Offsets []int // of its records

	data       []byte
	first      uint64
	names      map[string]int
	templates  map[*Template]int
	inTemplate bool
}

// NewChunk starts a chunk whose records are numbered from first.
func NewChunk(first uint64, records ...XML) *Chunk {
	c := &Chunk{data: make([]byte, 512), first: first, names: map[string]int{}, templates: map[*Template]int{}}
	return c.Add(records...)
}

// Add appends records.
func (c *Chunk) Add(records ...XML) *Chunk {
	for _, record := range records {
		start := len(c.data)
		c.data = append(c.data, "**\x00\x00size"...)
		c.data = le.AppendUint64(le.AppendUint64(c.data, c.first+uint64(len(c.Offsets))), 0)
		c.fragment(record)
		c.put32(len(c.data) + 4 - start)
		copy(c.data[start+4:], c.data[len(c.data)-4:])
		c.Offsets = append(c.Offsets, start)
	}
	return c
}

// Bytes gives the chunk with its header.
func (c *Chunk) Bytes() []byte {
	b := make([]byte, ChunkSize)
	copy(b, c.data)
	copy(b, "ElfChnk\x00")
	for _, at := range []int{8, 24} {
		le.PutUint64(b[at:], c.first)
		le.PutUint64(b[at+8:], c.first+uint64(len(c.Offsets))-1)
	}
	le.PutUint32(b[40:], 128)
	le.PutUint32(b[48:], uint32(len(c.data)))
	le.PutUint32(b[52:], crc32.ChecksumIEEE(c.data[512:]))
	le.PutUint32(b[124:], crc32.Update(crc32.ChecksumIEEE(b[:120]), crc32.IEEETable, b[128:512]))
	return b
}

// File joins chunks under a header that counts so many.
func File(counted int, chunks ...*Chunk) []byte {
	b := make([]byte, HeaderSize)
	copy(b, "ElfFile\x00")
	copy(b[32:], []byte{128, 0, 0, 0, 1, 0, 3, 0, 0, 16, byte(counted), byte(counted >> 8)})
	le.PutUint32(b[124:], crc32.ChecksumIEEE(b[:120]))
	for _, c := range chunks {
		b = append(b, c.Bytes()...)
	}
	return b
}

func (c *Chunk) put(b ...byte) { c.data = append(c.data, b...) }
func (c *Chunk) put16(n int)   { c.data = le.AppendUint16(c.data, uint16(n)) }
func (c *Chunk) put32(n int)   { c.data = le.AppendUint32(c.data, uint32(n)) }

// sized writes something after its size.
func (c *Chunk) sized(write func()) {
	c.put32(0)
	start := len(c.data)
	write()
	le.PutUint32(c.data[start-4:], uint32(len(c.data)-start))
}

func (c *Chunk) all(pieces []XML) {
	for _, piece := range pieces {
		piece(c)
	}
}

func (c *Chunk) fragment(x XML) {
	c.put(0x0f, 1, 1, 0)
	x(c)
	c.put(0)
}

func (c *Chunk) counted(text string) {
	c.put16(len(UTF16(text)) / 2)
	c.put(UTF16(text)...)
}

func (c *Chunk) name(name string) {
	if offset, known := c.names[name]; known {
		c.put32(offset)
		return
	}
	c.names[name] = len(c.data) + 4
	c.put32(c.names[name])
	c.put(make([]byte, 6)...)
	c.counted(name)
	c.put16(0)
}

// UTF16 encodes text as a log holds it.
func UTF16(text string) (b []byte) {
	for _, unit := range utf16.Encode([]rune(text)) {
		b = le.AppendUint16(b, unit)
	}
	return b
}

// Attributes lists those of an element.
type Attributes []struct {
	Name    string
	Content XML
}

// With is a single attribute.
func With(name string, content XML) Attributes { return Attributes{{name, content}} }

// Element is an element.
func Element(name string, attributes Attributes, content ...XML) XML {
	return func(c *Chunk) {
		if c.put(1 | byte(min(len(attributes), 1))<<6); c.inTemplate {
			c.put16(0xffff)
		}
		c.sized(func() {
			if c.name(name); len(attributes) > 0 {
				c.sized(func() {
					for _, a := range attributes {
						c.put(6)
						c.name(a.Name)
						a.Content(c)
					}
				})
			}
			if len(content) == 0 {
				c.put(3)
				return
			}
			c.put(2)
			c.all(content)
			c.put(4)
		})
	}
}

// Text is literal text.
func Text(text string) XML { return func(c *Chunk) { c.put(5, 1); c.counted(text) } }

// Entity is a reference such as &amp;.
func Entity(name string) XML { return func(c *Chunk) { c.put(9); c.name(name) } }

// Raw is any bytes.
func Raw(b ...byte) XML { return func(c *Chunk) { c.put(b...) } }

// Blank stands for one of a template's values.
func Blank(index int) XML { return func(c *Chunk) { c.put(0x0e); c.put16(index); c.put(1) } }

// Value fills a blank.
type Value struct {
	Type byte
	Data XML
}

// String is a value of text.
func String(text string) Value { return Value{1, Raw(UTF16(text)...)} }

// Nested is a value of binary XML.
func Nested(x XML) Value { return Value{0x21, func(c *Chunk) { c.fragment(x) }} }

// Template is written into a chunk where it is first used.
type Template struct{ Body XML }

// Fill is an instance of the template.
func (t *Template) Fill(values ...Value) XML {
	return func(c *Chunk) {
		c.put(0x0c, 1, 1, 0, 0, 0)
		if offset, known := c.templates[t]; known {
			c.put32(offset)
		} else {
			c.templates[t] = len(c.data) + 4
			c.put32(c.templates[t])
			c.put(make([]byte, 20)...)
			was := c.inTemplate
			c.inTemplate = true
			c.sized(func() { c.fragment(t.Body) })
			c.inTemplate = was
		}
		c.put32(len(values))
		table := len(c.data)
		c.put(make([]byte, 4*len(values))...)
		for i, v := range values {
			start := len(c.data)
			v.Data(c)
			le.PutUint32(c.data[table+4*i:], uint32(v.Type)<<16|uint32(len(c.data)-start))
		}
	}
}

var (
	event = &Template{Element("Event", nil,
		Element("System", nil, Element("EventID", nil, Blank(0)), Element("TimeCreated", With("SystemTime", Blank(1)))),
		Blank(2))}
	logon = &Template{Element("EventData", nil, Element("Data", With("Name", Text("User")), Blank(0)))}
)

// Logon is an event that is laid out as Windows does it, with a template inside another.
func Logon(id uint16, at time.Time, user string) XML {
	const from1601To1970 = 116_444_736_000_000_000
	return event.Fill(
		Value{6, Raw(le.AppendUint16(nil, id)...)},
		Value{0x11, Raw(le.AppendUint64(nil, uint64(at.UnixNano()/100+from1601To1970))...)},
		Nested(logon.Fill(String(user))))
}
