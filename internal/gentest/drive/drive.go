// Package drive is the main loop of a binary that holds many generated matchers. It reaches them
// by reflection, through their public API alone.
package drive

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"log"
	"net/netip"
	"os"
	"reflect"
	"runtime/debug"
	"strconv"
	"sync"
	"time"

	"github.com/cepgen/cepgen/internal/script"
	"github.com/cepgen/cepgen/runtime"
	"github.com/cepgen/cepgen/runtime/decode"
	"github.com/cepgen/cepgen/runtime/runner"
)

// Job is a script for one of the binary's matchers. Its events and fields go by their Go names.
type Job struct {
	Matcher int
	// Relay names the matchers that take over at the first restarts. At later ones the last goes on.
	Relay  []int
	Script script.Script
	// Batched pushes each stretch of events as one batch, but for those that come as JSON.
	Batched bool
	// CarryOver lets edited queries keep their runs at a restart, and start empty where they cannot.
	CarryOver bool
	// Shards, if set, has their number at the start and after each restart, in a cycle. Unsettled leaves them
	// to run behind the calls, so that a match's line may have a later one.
	Shards    []int
	Unsettled bool
	Forget    *Forgetting
}

// Matcher is what every generated matcher can do.
type Matcher interface {
	AdvanceTo(time.Time) error
	PushJSON([]byte) error
	Intake() *decode.Intake
	Snapshot(io.Writer) error
	Restore(io.Reader) error
	Flush() error
	Drain() error
	Stats() runtime.Stats
}

// patience ends a job that is in an endless loop.
const patience = time.Minute

// Main reads jobs from standard input and writes the lines of each to standard output. The
// constructors are NewMatcher functions, each of a type of its own.
func Main(constructors ...any) {
	var jobs []Job
	if err := gob.NewDecoder(os.Stdin).Decode(&jobs); err != nil {
		log.Fatal(err)
	}
	out := gob.NewEncoder(os.Stdout)
	for _, job := range jobs {
		watchdog := time.AfterFunc(patience, func() {
			debug.SetTraceback("all")
			panic("the matcher does not return")
		})
		p := player{Job: job, constructors: constructors}
		p.play(job.Script)
		watchdog.Stop()
		if err := out.Encode(p.lines); err != nil {
			log.Fatal(err)
		}
	}
}

type player struct {
	Job
	constructors []any

	runner *runner.Runner[Matcher]
	starts int
	noting sync.Mutex // guards lines and call from the handlers of shards

	lines  []script.Line
	call   int
	record []byte
	// pushing, during a batch, returns the call whose event is at its turn.
	pushing func() int
	refused bool // by the limit on held events
	removed runtime.QueryStats
}

func (p *player) note(query, text string) {
	p.noting.Lock()
	defer p.noting.Unlock()
	call := p.call
	if p.pushing != nil {
		call = p.pushing()
	}
	p.lines = append(p.lines, script.Line{Call: call, Query: query, Text: text})
}

func (p *player) play(s script.Script) {
	defer func() {
		if cause := recover(); cause != nil {
			p.lines, p.pushing = nil, nil
			p.note("", fmt.Sprintf("panic: %v\n%s", cause, debug.Stack()))
		}
	}()
	m := p.newMatcher()
	p.shard(m)
	defer p.unshard()
	for ; p.call < len(s.Calls); p.nextCall() {
		if p.Forget != nil && p.Forget.Call == p.call {
			p.forget(m)
		}
		if s.Calls[p.call].Method == script.Restart {
			m = p.restart(m)
			continue
		}
		if p.Batched && isPlainPush(s.Calls[p.call]) {
			p.pushBatch(m)
		} else {
			p.result(p.make(m, s.Calls[p.call]))
		}
		if p.Unsettled {
			continue
		}
		if runs := m.Stats().Runs; s.MaxRuns > 0 && runs > s.MaxRuns {
			panic(fmt.Sprint(runs, " runs are open, which is past the limit"))
		}
	}
	if s.Settle {
		settle(m)
	}
	p.checkQueryCounts(m)
	n := m.Stats()
	p.note("", script.Counts(n.Events, n.Late, n.Matches, n.Suppressed))
	if p.refused || n.Evicted > 0 {
		p.lines = []script.Line{{Text: script.Limited}}
	}
}

func (p *player) nextCall() {
	p.noting.Lock()
	defer p.noting.Unlock()
	p.call++
}

func (p *player) result(err error) {
	switch {
	case errors.Is(err, runtime.ErrLate):
		p.note("", script.Late)
	case errors.Is(err, runtime.ErrHeldLimit):
		p.refused = true
	case err != nil:
		panic(err)
	}
}

func isPlainPush(c script.Call) bool { return c.Method == script.Push && c.JSON == "" }

// pushBatch makes the pushes from this call on, and stops at the last of them.
func (p *player) pushBatch(m Matcher) {
	batch, calls, first := reflect.ValueOf(m).MethodByName("NewBatch").Call(nil)[0], p.Script.Calls, p.call
	for ; p.call < len(calls) && isPlainPush(calls[p.call]); p.call++ {
		p.result(callWith(batch.MethodByName("Add"+calls[p.call].Event), calls[p.call]))
	}
	p.call--
	seen := func() int { n := m.Stats(); return int(n.Events + n.Late) }
	before := seen()
	p.pushing = func() int { return first + seen() - before - 1 }
	batch.MethodByName("Push").Call([]reflect.Value{reflect.ValueOf(func(_ int, err error) { p.result(err) })})
	p.pushing = nil
}

func (p *player) newMatcher() Matcher {
	s, constructor := p.Script, reflect.ValueOf(p.constructors[p.Matcher])
	options := runtime.Options{
		Lateness: s.Lateness, Reserve: s.Reserve, Location: s.Location(),
		MaxRunsPerKey: s.MaxRunsPerKey, MaxRuns: s.MaxRuns, MaxHeld: s.MaxHeld,
	}
	if p.CarryOver {
		options.CarryOver, options.StartEmpty = true, []string{"*"}
		options.OnDropped = func(query string) { p.note("", script.Dropped(query)) }
	}
	m := constructor.Call([]reflect.Value{p.handlers(constructor.Type().In(0)), reflect.ValueOf(options)})[0].Interface().(Matcher)
	m.Intake().Values.Location = s.Location()
	return m
}

func (p *player) restart(old Matcher) Matcher {
	if len(p.Relay) > 0 {
		p.Matcher, p.Relay = p.Relay[0], p.Relay[1:]
	}
	var snapshot bytes.Buffer
	m, whileSharded := p.newMatcher(), p.call%2 == 0
	if !whileSharded {
		p.unshard()
	}
	p.result(old.Snapshot(&snapshot))
	p.unshard()
	if p.noteRemoved(old, m); whileSharded {
		p.shard(m)
	}
	if p.result(m.Restore(&snapshot)); !whileSharded {
		p.shard(m)
	}
	return m
}

func settle(m Matcher) {
	err := m.AdvanceTo(time.Unix(0, script.Settled))
	if n := m.Stats(); err != nil || n.Runs != 0 || n.Waiting != 0 || n.Keys != 0 || n.Held != 0 {
		panic(fmt.Sprintf("state outlived every window: %+v, %v", n, err))
	}
}

func (p *player) handlers(t reflect.Type) reflect.Value {
	handlers := reflect.New(t).Elem()
	for field, handler := range handlers.Fields() {
		handler.Set(reflect.MakeFunc(field.Type, func(args []reflect.Value) []reflect.Value {
			p.note(field.Name, format(args[0].Elem()))
			return nil
		}))
	}
	return handlers
}

func (p *player) make(m Matcher, c script.Call) error {
	switch c.Method {
	case script.AdvanceTo:
		return m.AdvanceTo(time.Unix(0, c.Time))
	case script.Flush:
		return m.Flush()
	case script.Drain:
		return m.Drain()
	}
	if c.JSON != "" {
		p.record = append(p.record[:0], c.JSON...)
		defer clear(p.record) // shows up a matcher that keeps a string which it only borrowed
		return m.PushJSON(p.record)
	}
	return callWith(reflect.ValueOf(m).MethodByName(script.Push+c.Event), c)
}

// callWith calls a method that takes an event, and returns its error if it has one.
func callWith(method reflect.Value, c script.Call) (err error) {
	event := reflect.New(method.Type().In(0).Elem())
	for name, text := range c.Fields {
		if field := event.Elem().FieldByName(name); field.IsValid() {
			if err := set(field, text); err != nil {
				return err
			}
		}
	}
	for _, result := range method.Call([]reflect.Value{event}) {
		err, _ = result.Interface().(error)
	}
	for _, field := range event.Elem().Fields() {
		if field.Kind() == reflect.Slice {
			field.Clear() // shows up a matcher that keeps a list
		}
	}
	event.Elem().SetZero() // shows up a matcher that keeps the pointer
	return err
}

func set(field reflect.Value, text string) (err error) {
	if field.Kind() == reflect.Slice {
		items := script.Items(text)
		field.Set(reflect.MakeSlice(field.Type(), len(items), len(items)))
		for i, item := range items {
			err = errors.Join(err, set(field.Index(i), item))
		}
		return err
	}
	switch p := field.Addr().Interface().(type) {
	case *string:
		*p = text
	case *int64:
		*p, err = strconv.ParseInt(text, 10, 64)
	case *float64:
		*p, err = strconv.ParseFloat(text, 64)
	case *bool:
		*p, err = strconv.ParseBool(text)
	case *netip.Addr:
		*p, err = netip.ParseAddr(text)
	case *time.Time:
		var ns int64
		ns, err = strconv.ParseInt(text, 10, 64)
		*p = time.Unix(0, ns)
	default:
		field.FieldByName("Valid").SetBool(true)
		err = set(field.FieldByName("Value"), text)
	}
	return err
}

func format(v reflect.Value) string {
	switch x := v.Interface().(type) {
	case time.Time:
		return script.Time(x.UnixNano())
	case time.Duration:
		return fmt.Sprint(int64(x))
	case float64:
		return script.Float(x)
	case string:
		return strconv.Quote(x)
	case int64, bool, netip.Addr:
		return fmt.Sprint(x)
	}
	var parts []string
	if v.Kind() == reflect.Slice {
		for _, item := range v.Seq2() {
			parts = append(parts, format(item))
		}
		return script.List(parts)
	}
	if valid := v.FieldByName("Valid"); valid.IsValid() && v.NumField() == 2 {
		if !valid.Bool() {
			return script.Null
		}
		return format(v.FieldByName("Value"))
	}
	for field, member := range v.Fields() {
		if field.IsExported() {
			parts = append(parts, format(member))
		}
	}
	return script.Record(parts)
}
