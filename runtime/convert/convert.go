// Package convert reads and prints values for the to_ functions. It is only for generated code.
//
// A text is read as a field is, by the settings of its input, and a bad one gives null.
package convert

import (
	"net/netip"
	"strconv"
	"time"
	"unsafe"

	"github.com/cepgen/cepgen/runtime"
	"github.com/cepgen/cepgen/runtime/scan"
)

// Settings say how to read text. A matcher has only a Location, since it knows no input.
type Settings = scan.Settings

func bytesOf(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }

// Int reads an int.
func Int(text string, s Settings) runtime.Optional[int64] { return runtime.Maybe(s.Int(bytesOf(text))) }

// Float reads a float.
func Float(text string, s Settings) runtime.Optional[float64] {
	return runtime.Maybe(s.Float(bytesOf(text)))
}

// IP reads an address.
func IP(text string, s Settings) runtime.Optional[netip.Addr] {
	return runtime.Maybe(s.IP(bytesOf(text)))
}

// Time reads a time, and gives nanoseconds since 1970.
func Time(text string, s Settings) runtime.Optional[int64] {
	return runtime.Maybe(s.Time(bytesOf(text)))
}

// FormatInt prints an int. Like the others, it makes a string that lasts until t is reset.
func FormatInt(t *runtime.Text, n int64) string { return t.Made(strconv.AppendInt(t.Scratch(), n, 10)) }

// FormatFloat prints a float.
func FormatFloat(t *runtime.Text, f float64) string { return t.Made(AppendFloat(t.Scratch(), f)) }

// FormatBool prints true or false.
func FormatBool(_ *runtime.Text, b bool) string { return strconv.FormatBool(b) }

// FormatIP prints an address.
func FormatIP(t *runtime.Text, ip netip.Addr) string { return t.Made(ip.AppendTo(t.Scratch())) }

// FormatTime prints a time.
func FormatTime(t *runtime.Text, at time.Time) string { return t.Made(AppendTime(t.Scratch(), at)) }

// FormatDuration prints a duration.
func FormatDuration(t *runtime.Text, d time.Duration) string {
	return t.Made(AppendDuration(t.Scratch(), d))
}
