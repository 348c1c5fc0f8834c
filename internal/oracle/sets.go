package oracle

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/cepgen/cepgen/compiler/ir"
)

// lookUp goes through the entries that are built in, a line at a time.
func (sc scope) lookUp(key Value, l *ir.Lookup) Value {
	if key == nil {
		return nil
	}
	key = compared(key)
	if address, ok := key.(netip.Addr); ok {
		key = address.WithZone("")
	}
	for line := range strings.Lines(l.Set.Entries) {
		cells := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		switch {
		case l.Match != ir.NoOp:
			if fits := apply(l.Match.Info().Match.Any, []Value{key, cell(cells[0], ir.String)}, sc.ev.options.Location); fits != l.Match.NeedsAll() {
				return fits
			}
		case !isKey(key, cells[0], l.Set.Fields[0].Type.Kind):
		case l.Field == nil:
			return true
		default:
			return cell(cells[slices.Index(l.Set.Fields, l.Field)], l.Field.Type.Kind)
		}
	}
	if l.Field != nil {
		return nil
	}
	return l.Match.NeedsAll()
}

func isKey(key Value, text string, kind ir.Kind) bool {
	if network, err := netip.ParsePrefix(text); err == nil {
		return network.Contains(key.(netip.Addr))
	}
	return key == cell(text, kind)
}

func cell(text string, kind ir.Kind) Value {
	whole, _ := strconv.ParseInt(text, 10, 64)
	switch {
	case text == "":
		return nil
	case kind == ir.String:
		plain, _ := strconv.Unquote(text)
		return plain
	case kind == ir.Float:
		number, _ := strconv.ParseFloat(text, 64)
		return number
	case kind == ir.Bool:
		return whole != 0
	case kind == ir.IP:
		return netip.MustParseAddr(text)
	}
	return whole
}
