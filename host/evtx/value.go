package evtx

// Values are spelled as in the XML that Windows makes of an event, since rules compare texts.

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

const (
	typeNull = iota
	typeString
	typeANSI
	typeInt8
	typeUint8
	typeInt16
	typeUint16
	typeInt32
	typeUint32
	typeInt64
	typeUint64
	typeFloat32
	typeFloat64
	typeBool
	typeBinary
	typeGUID
	typeSize
	typeFileTime
	typeSystemTime
	typeSID
	typeHex32
	typeHex64

	typeHandle  = 0x20
	typeXML     = 0x21
	typeXMLText = 0x23
	typeArray   = 0x80 // a flag
)

// sizes has the types whose values are all of one size.
var sizes = [typeArray]int{
	typeInt8: 1, typeUint8: 1, typeInt16: 2, typeUint16: 2, typeInt32: 4, typeUint32: 4, typeInt64: 8, typeUint64: 8,
	typeFloat32: 4, typeFloat64: 8, typeGUID: 16, typeFileTime: 8, typeSystemTime: 16, typeHex32: 4, typeHex64: 8,
}

const (
	sidHeaderSize = 8
	timeLayout    = "2006-01-02T15:04:05.0000000Z"
	hexDigits     = "0123456789abcdef"
	upperDigits   = "0123456789ABCDEF"
)

// value fills a template's blank.
type value struct {
	kind byte
	data []byte
	at   int // of data in the chunk
}

// append spells v. An array that is not alone in its element is text, with commas between its items.
func (v value) append(out []byte, alone bool) ([]byte, form, error) {
	if v.kind&typeArray == 0 {
		return appendScalar(out, v.kind, v.data)
	} else if len(v.data) == 0 {
		return out, null, nil
	}
	kind, open := v.kind&^typeArray, len(out)
	if alone {
		out = append(out, '[')
	}
	for rest := v.data; len(rest) > 0; {
		size, start := min(itemSize(kind, rest, len(v.data)), len(rest)), len(out)
		item, f, err := appendScalar(out, kind, rest[:size])
		if err != nil {
			return out[:open], null, err
		}
		if out, rest = item, rest[size:]; alone && f != bare {
			out = append(out, '"', '"')
			copy(out[start+1:], out[start:len(out)-2])
			out[start] = '"'
		}
		if len(rest) > 0 {
			out = append(out, ',')
		}
	}
	if alone {
		return append(out, ']'), bare, nil
	}
	return out, quoted, nil
}

// itemSize measures the first item in the rest of an array.
func itemSize(kind byte, rest []byte, whole int) int {
	switch {
	case sizes[kind] > 0:
		return sizes[kind]
	case kind == typeString:
		for i := 0; i+1 < len(rest); i += 2 {
			if rest[i] == 0 && rest[i+1] == 0 {
				return i + 2
			}
		}
	case kind == typeANSI && bytes.IndexByte(rest, 0) >= 0:
		return bytes.IndexByte(rest, 0) + 1
	case kind == typeSID && len(rest) > 1:
		return sidHeaderSize + 4*int(rest[1])
	case kind == typeBool, kind == typeSize && whole%8 != 0:
		return 4
	case kind == typeSize:
		return 8
	}
	return len(rest)
}

func appendScalar(out []byte, kind byte, data []byte) ([]byte, form, error) {
	switch size := len(data); {
	case kind == typeNull, kind == typeXML, size == 0 && kind != typeString && kind != typeANSI:
		return out, null, nil
	case sizes[kind] > 0 && size != sizes[kind],
		(kind == typeBool || kind == typeSize || kind == typeHandle) && size > 8,
		kind == typeSID && (size < sidHeaderSize || size < sidHeaderSize+4*int(data[1])):
		return out, null, fmt.Errorf("a value of the type %#02x with a size of %d", kind, size)
	}
	switch kind {
	case typeString, typeXMLText:
		out = appendUTF16(out, data)
	case typeANSI:
		for _, c := range bytes.TrimRight(data, "\x00") {
			out = appendRune(out, charmap.Windows1252.DecodeByte(c))
		}
	case typeInt8, typeInt16, typeInt32, typeInt64:
		shift := 64 - 8*len(data)
		return strconv.AppendInt(out, int64(unsigned(data)<<shift)>>shift, 10), bare, nil
	case typeUint8, typeUint16, typeUint32, typeUint64:
		return strconv.AppendUint(out, unsigned(data), 10), bare, nil
	case typeFloat32:
		return appendFloat(out, float64(math.Float32frombits(le.Uint32(data))), 32)
	case typeFloat64:
		return appendFloat(out, math.Float64frombits(le.Uint64(data)), 64)
	case typeBool:
		return strconv.AppendBool(out, unsigned(data) != 0), bare, nil
	case typeHex32, typeHex64, typeSize, typeHandle:
		out = strconv.AppendUint(append(out, "0x"...), unsigned(data), 16)
	case typeGUID:
		out = appendGUID(out, data)
	case typeFileTime:
		const perSecond, from1601To1970 = 10_000_000, 11_644_473_600
		ticks := le.Uint64(data)
		out = time.Unix(int64(ticks/perSecond)-from1601To1970, int64(ticks%perSecond)*100).UTC().AppendFormat(out, timeLayout)
	case typeSystemTime:
		part := func(i int) uint16 { return le.Uint16(data[2*i:]) } // the third is the day of the week
		out = fmt.Appendf(out, "%04d-%02d-%02dT%02d:%02d:%02d.%03d0000Z", part(0), part(1), part(3), part(4), part(5), part(6), part(7))
	case typeSID:
		out = strconv.AppendUint(append(out, "S-"...), uint64(data[0]), 10)
		out = strconv.AppendUint(append(out, '-'), binary.BigEndian.Uint64(data)&(1<<48-1), 10)
		for i := range int(data[1]) {
			out = strconv.AppendUint(append(out, '-'), uint64(le.Uint32(data[sidHeaderSize+4*i:])), 10)
		}
	default: // binary, or a type that is not known, which should not cost the whole record
		for _, c := range data {
			out = append(out, upperDigits[c>>4], upperDigits[c&15])
		}
	}
	return out, quoted, nil
}

// unsigned reads a little-endian number of up to eight bytes.
func unsigned(data []byte) (n uint64) {
	for i, c := range data {
		n |= uint64(c) << (8 * i)
	}
	return n
}

func appendFloat(out []byte, f float64, bits int) ([]byte, form, error) {
	if out = strconv.AppendFloat(out, f, 'f', -1, bits); math.IsNaN(f) || math.IsInf(f, 0) {
		return out, quoted, nil
	}
	return out, bare, nil
}

func appendGUID(out, data []byte) []byte {
	const dash = -1
	out = append(out, '{')
	for _, i := range [...]int{3, 2, 1, 0, dash, 5, 4, dash, 7, 6, dash, 8, 9, dash, 10, 11, 12, 13, 14, 15} {
		if i == dash {
			out = append(out, '-')
		} else {
			out = append(out, hexDigits[data[i]>>4], hexDigits[data[i]&15])
		}
	}
	return append(out, '}')
}

// appendUTF16 appends text, escaped for JSON, less the NULs at its end.
func appendUTF16(out, text []byte) []byte {
	for text = text[:len(text)&^1]; len(text) > 0 && le.Uint16(text[len(text)-2:]) == 0; {
		text = text[:len(text)-2]
	}
	for i := 0; i+1 < len(text); i += 2 {
		r := rune(text[i]) | rune(text[i+1])<<8
		if r >= ' ' && r < utf8.RuneSelf && r != '"' && r != '\\' {
			out = append(out, byte(r))
			continue
		}
		if utf16.IsSurrogate(r) && i+3 < len(text) {
			if pair := utf16.DecodeRune(r, rune(le.Uint16(text[i+2:]))); pair != utf8.RuneError {
				r, i = pair, i+2
			}
		}
		out = appendRune(out, r)
	}
	return out
}

func appendRune(out []byte, r rune) []byte {
	switch {
	case r == '"' || r == '\\':
		return append(out, '\\', byte(r))
	case r < ' ':
		return append(out, '\\', 'u', '0', '0', hexDigits[r>>4], hexDigits[r&15])
	}
	return utf8.AppendRune(out, r)
}
