package oracle

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strconv"

	"github.com/cepgen/cepgen/compiler/ir"
	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/internal/script"
)

// Play runs a script. With ErrBudget, the last line names the call that could not be finished.
func Play(p *ir.Program, s script.Script, budget int) ([]script.Line, error) {
	return PlayEdit(p, nil, s, budget)
}

// PlayEdit is Play, with an Edit at the restart if there is an edited program.
func PlayEdit(p, edited *ir.Program, s script.Script, budget int) ([]script.Line, error) {
	var lines []script.Line
	current := 0
	ev := New(p, Options{Lateness: s.Lateness, Location: s.Location(), Budget: budget}, func(m Match) {
		members := []string{script.Time(m.Start), script.Time(m.End)}
		for i, c := range m.Query.Columns {
			members = append(members, format(m.Columns[i], c.Expr.Type()))
		}
		lines = append(lines, script.Line{Call: current, Query: goname.Handler(m.Query), Text: script.Record(members)})
	})
	for ; current < len(s.Calls); current++ {
		if edited != nil && s.Calls[current].Method == script.Restart {
			ev.Edit(edited)
		}
		switch err := ev.call(p, s.Calls[current]); {
		case errors.Is(err, ErrLate):
			lines = append(lines, script.Line{Call: current, Text: script.Late})
		case err != nil:
			return append(lines, script.Line{Call: current, Text: err.Error()}), err
		}
	}
	if s.Settle {
		if err := ev.AdvanceTo(script.Settled); err != nil {
			return append(lines, script.Line{Call: current - 1, Text: err.Error()}), err
		}
	}
	n := ev.Stats
	return append(lines, script.Line{Call: current, Text: script.Counts(n.Events, n.Late, n.Matches, n.Suppressed)}), nil
}

func (ev *Evaluator) call(p *ir.Program, c script.Call) error {
	switch c.Method {
	case script.AdvanceTo:
		return ev.AdvanceTo(c.Time)
	case script.Flush:
		return ev.Flush()
	case script.Restart:
		return nil
	case script.Drain:
		return ev.Drain()
	}
	e, err := ParseEvent(p, c.Event, c.Fields)
	if err != nil {
		return err
	}
	if c.JSON != "" {
		ev.compute(e)
	}
	return ev.Push(e)
}

// compute fills the computed fields of an event that is decoded. One that Go pushes is taken as it is.
func (ev *Evaluator) compute(e *Event) {
	for _, f := range e.Type.Computed {
		e.Values[slices.Index(e.Type.Fields, f)] = scope{ev: ev, hand: e}.eval(f.Computed)
	}
}

// ParseEvent builds an event from fields that are spelled as in a script.
func ParseEvent(p *ir.Program, name string, fields map[string]string) (*Event, error) {
	i := slices.IndexFunc(p.Events, func(e *ir.Event) bool { return e.Name == name })
	if i < 0 {
		return nil, fmt.Errorf("no event is called %s", name)
	}
	e := &Event{Type: p.Events[i], Values: make([]Value, len(p.Events[i].Fields))}
	for i, f := range e.Type.Fields {
		text, present := fields[f.Name]
		if !present && f.Optional {
			continue
		}
		var err error
		if e.Values[i], err = parse(text, f.Type); err != nil {
			return nil, fmt.Errorf("%s.%s: %w", name, f.Name, err)
		}
	}
	return e, nil
}

func parse(text string, t ir.Type) (Value, error) {
	if t.List {
		list := []Value{}
		for _, spelled := range script.Items(text) {
			item, err := parse(spelled, t.Element())
			if err != nil {
				return nil, err
			}
			list = append(list, item)
		}
		return list, nil
	}
	switch t.Kind {
	case ir.String:
		return text, nil
	case ir.Float:
		return strconv.ParseFloat(text, 64)
	case ir.Bool:
		return strconv.ParseBool(text)
	case ir.IP:
		return netip.ParseAddr(text)
	}
	n, err := strconv.ParseInt(text, 10, 64)
	return n * max(1, int64(t.Unit)), err
}

func format(v Value, t ir.Type) string {
	var parts []string
	switch v := v.(type) {
	case nil:
		if t.List {
			return script.List(nil)
		}
		return script.Null
	case float64:
		return script.Float(v)
	case string:
		return strconv.Quote(v)
	case int64:
		if t.Kind == ir.Time && t.Unit == 0 {
			return script.Time(v)
		}
		return strconv.FormatInt(v/max(1, int64(t.Unit)), 10)
	case []Value:
		for _, item := range v {
			parts = append(parts, format(item, t.Element()))
		}
		return script.List(parts)
	case *Event:
		for i, f := range v.Type.Fields {
			parts = append(parts, format(v.Values[i], f.Type))
		}
		return script.Record(parts)
	}
	return fmt.Sprint(v)
}
