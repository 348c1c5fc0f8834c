package setfile

import (
	"fmt"

	"github.com/cepgen/cepgen/runtime"
	"github.com/cepgen/cepgen/runtime/scan"
	"github.com/cepgen/cepgen/runtime/sets"
)

// addValue reads a text as a field of an event would.
func (r *reader) addValue(c *sets.Column, text []byte) error {
	switch {
	case c.Kind == sets.String:
		r.Builder.String(scan.String(text))
		return nil
	case c.Kind == sets.Int:
		return add(r.Int)(r.values.Int(text))
	case c.Kind == sets.Float:
		return add(r.Float)(r.values.Float(text))
	case c.Kind == sets.Bool:
		return add(r.Bool)(r.values.Bool(text))
	case c.Kind == sets.IP:
		return add(r.IP)(r.values.IP(text))
	case c.Kind == sets.Network:
		if add(r.Network)(sets.ParseNetwork(scan.String(text))) != nil {
			return fmt.Errorf("%.60q is not an IP address or a network", text)
		}
		return nil
	case c.Unit != 0:
		count, err := r.values.UnitTime(text, c.Unit)
		return add(r.Int)(runtime.NanosIn(count, int64(c.Unit)), err)
	}
	date, err := r.values.Date(text, c.Layout)
	return add(r.Int)(runtime.Nanos(date), err)
}

// add passes on a value that has been read without an error.
func add[T any](to func(T)) func(T, error) error {
	return func(value T, err error) error {
		if err == nil {
			to(value)
		}
		return err
	}
}
