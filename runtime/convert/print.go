package convert

import (
	"math"
	"strconv"
	"time"
)

// The output prints values with these too.

// AppendTime appends t in RFC 3339, in UTC.
func AppendTime(b []byte, t time.Time) []byte { return t.UTC().AppendFormat(b, time.RFC3339Nano) }

// AppendDuration appends d as an exact number of seconds.
func AppendDuration(b []byte, d time.Duration) []byte {
	size := uint64(d)
	if d < 0 {
		b, size = append(b, '-'), -size
	}
	b = strconv.AppendUint(b, size/1e9, 10)
	if size%1e9 == 0 {
		return b
	}
	// Adding 1e9 pads the fraction with zeros, and its leading 1 makes room for the point.
	point := len(b)
	b = strconv.AppendUint(b, size%1e9+1e9, 10)
	b[point] = '.'
	for b[len(b)-1] == '0' {
		b = b[:len(b)-1]
	}
	return b
}

// AppendFloat appends the shortest number that reads back as v, or else NaN, Infinity or -Infinity.
func AppendFloat(b []byte, v float64) []byte {
	switch size := math.Abs(v); {
	case math.IsInf(v, 1):
		return append(b, "Infinity"...)
	case math.IsInf(v, -1):
		return append(b, "-Infinity"...)
	case size != 0 && (size < 1e-6 || size >= 1e21):
		return strconv.AppendFloat(b, v, 'e', -1, 64)
	}
	return strconv.AppendFloat(b, v, 'f', -1, 64)
}
