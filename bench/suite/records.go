package suite

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/netip"
	"reflect"

	"github.com/cepgen/cepgen/bench/floor"
	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/runtime"
)

// Records is the way in for the events of a matcher that has one type of them.
type Records interface {
	// decode returns a slice of that type.
	decode(lines [][]byte) any
	// push takes a stretch of what decode returned.
	push(events any, from, to int) error
}

// RecordsOf wraps a matcher's Push method.
func RecordsOf[E any](push func(*E) error) Records { return pusher[E](push) }

type pusher[E any] func(*E) error

func (p pusher[E]) push(events any, from, to int) (err error) {
	all := events.([]E)
	for i := from; i < to && err == nil; i++ {
		err = p(&all[i])
	}
	return err
}

// decode uses the standard library, so that equal matches vouch for the generated decoder too.
func (pusher[E]) decode(lines [][]byte) any {
	events := make([]E, len(lines))
	for i, line := range lines {
		var members map[string]json.RawMessage
		check(json.Unmarshal(line, &members))
		for name, value := range members {
			field := reflect.ValueOf(&events[i]).Elem().FieldByName(goname.Exported(name))
			if !field.IsValid() || string(value) == "null" {
				continue
			}
			switch to := field.Addr().Interface().(type) {
			case *int64, *string, *netip.Addr:
				check(json.Unmarshal(value, to))
			case *runtime.Optional[string]:
				if to.Valid = true; json.Unmarshal(value, &to.Value) != nil {
					to.Value = string(value) // a number
				}
			default:
				panic(fmt.Sprintf("a field of the type %T", to))
			}
		}
	}
	return events
}

// positions stands for n records in a race. Each event's time is its position.
func positions(n int) Stream { return Stream{Events: floor.Stream(n, 1)} }

func (s Stream) bounds() (from, to int) {
	from = int(s.Events[0].Ts)
	return from, from + len(s.Events)
}

// pushing returns an entrant that is fed the lines as events that are already decoded.
func pushing(start Starter, lines [][]byte) *entrant {
	events := start(new(Sink)).Records.decode(lines)
	return &entrant{stream: positions(len(lines)), start: func(sink *Sink) Engine {
		e := start(sink)
		e.Feed = func(s Stream) error {
			from, to := s.bounds()
			return e.Records.push(events, from, to)
		}
		return e
	}}
}

func writeLines(lines [][]byte) writtenStream {
	return writeParts(positions(len(lines)), func(s Stream) []byte {
		from, to := s.bounds()
		return bytes.Join(lines[from:to], nil)
	})
}

// reading returns an entrant that is fed the text through ReadJSON.
func (w writtenStream) reading(start Starter) *entrant {
	return w.reader(func(sink *Sink) func([]byte) error {
		e := start(sink)
		return func(data []byte) error { return e.ReadJSON(bytes.NewReader(data)) }
	})
}
