package page

import (
	"reflect"
	"time"
)

// Program describes the matches of a report's matcher. The page reads them by reflection, so a
// report needs no code for each query or type of event.
type Program struct {
	Files   []string
	Queries []Query
	Layouts []Layout
	Events  []EventType
}

// Layout says where the struct of a match holds what the page shows.
type Layout struct {
	Columns   []Member
	Variables []Variable
}

// Variable names the fields that tell of one variable of a pattern.
type Variable struct {
	Name          string
	Type          int      // in Program.Events
	Count, Events string   // how many events it took, and the latest of them
	Key           []Member // nil if another variable tells the key
}

// EventType says what the page shows of an event's struct.
type EventType struct {
	Name   string
	Time   string        // the field
	Unit   time.Duration // of that field, if it is a number
	Fields []Member
}

// Member is a field of a struct.
type Member struct {
	Name     string // as the user knows it
	Field    string
	Optional bool
	As       any // if not nil, a value of the type that the user declared, where the engine holds another
}

// Bind returns an empty page, and sets the fields of a generated Handlers to add the matches to it.
func (p *Program) Bind(handlers any) *Page {
	page := New(p.Files, p.Queries)
	fields := reflect.ValueOf(handlers).Elem()
	for i, q := range p.Queries {
		field := fields.Field(q.Handler)
		field.Set(reflect.MakeFunc(field.Type(), func(args []reflect.Value) []reflect.Value {
			p.tell(page, i, &p.Layouts[q.Layout], args[0].Elem())
			return nil
		}))
	}
	return page
}

func (p *Program) tell(page *Page, query int, layout *Layout, m reflect.Value) {
	key := ""
	for _, v := range layout.Variables {
		if v.Key != nil && m.FieldByName(v.Count).Int() > 0 {
			key = Key(read(m, v.Key)...)
			break
		}
	}
	match := page.Add(query, timeOf(m.FieldByName("Start")), timeOf(m.FieldByName("End")), key)
	if match == nil {
		return
	}
	match.Return(read(m, layout.Columns)...)
	for _, v := range layout.Variables {
		var events []Event
		for _, e := range m.FieldByName(v.Events).Seq2() {
			events = append(events, p.Events[v.Type].describe(e))
		}
		match.Bind(v.Name, m.FieldByName(v.Count).Int(), events)
	}
}

func (t *EventType) describe(e reflect.Value) Event {
	described := Event{Type: t.Name, Fields: read(e, t.Fields)}
	if at := e.FieldByName(t.Time); t.Unit != 0 {
		described.Time = time.Unix(0, at.Int()*int64(t.Unit))
	} else {
		described.Time = timeOf(at)
	}
	return described
}

func timeOf(v reflect.Value) time.Time { return *v.Addr().Interface().(*time.Time) }

func read(from reflect.Value, members []Member) []Field {
	fields := make([]Field, len(members))
	for i, m := range members {
		fields[i] = m.read(from)
	}
	return fields
}

func (m Member) read(from reflect.Value) Field {
	v := from.FieldByName(m.Field)
	if m.Optional {
		if !v.FieldByName("Valid").Bool() {
			return Field{Name: m.Name, Null: true}
		}
		v = v.FieldByName("Value")
	}
	if m.As != nil {
		v = v.Convert(reflect.TypeOf(m.As))
	}
	return Value(m.Name, v.Interface())
}
