package api

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"
)

// load pushes the same stretch of events again and again, each time later.
type load struct {
	m       *LoadMatcher
	events  []LoadA
	now     int64
	matches [16]int
	refused int
}

func newLoad(o LoadOptions, name func(id int64) string) *load {
	l := &load{}
	rng := rand.New(rand.NewPCG(1, 2))
	for i := range int64(3000) {
		id := rng.Int64N(20) + i/300*10 // keys come and go
		jitter := rng.Int64N(o.Lateness.Milliseconds() + 1)
		l.events = append(l.events, LoadA{Ts: i - jitter, ID: id, Name: name(id), Value: rng.Int64N(30)})
	}
	n := &l.matches
	l.m = NewLoadMatcher(LoadHandlers{
		IntKey:    func(*LoadIntKeyMatch) { n[0]++ },
		Shared:    func(*LoadSharedMatch) { n[1]++ },
		StringKey: func(*LoadStringKeyMatch) { n[2]++ },
		LowerKey:  func(*LoadLowerKeyMatch) { n[3]++ },
		Composite: func(*LoadCompositeMatch) { n[4]++ },
		Lists:     func(*LoadListsMatch) { n[5]++ },
		Whole:     func(*LoadWholeMatch) { n[6]++ },
		Threads:   func(*LoadThreadsMatch) { n[7]++ },
		Every:     func(*LoadEveryMatch) { n[8]++ },
		Quiet:     func(*LoadQuietMatch) { n[9]++ },
		Text:      func(*LoadTextMatch) { n[10]++ },
		Linked:    func(*LoadLinkedMatch) { n[11]++ },
		Reader:    func(*LoadReaderMatch) { n[12]++ },
		Recalled:  func(*LoadRecalledMatch) { n[13]++ },
		Period:    func(*LoadPeriodMatch) { n[14]++ },
		Spelled:   func(*LoadSpelledMatch) { n[15]++ },
	}, o)
	return l
}

func (l *load) round() {
	l.now += 10_000
	for _, e := range l.events {
		kind := e.Value % 3
		e.Ts, e.Value = e.Ts+l.now, e.Value/3
		switch kind {
		case 0:
			l.note(l.m.PushA(&e))
		case 1:
			l.note(l.m.PushB((*LoadB)(&e)))
		case 2:
			l.note(l.m.PushC((*LoadC)(&e)))
		}
	}
	l.note(l.m.AdvanceTo(time.UnixMilli(l.now + 5000)))
}

func (l *load) note(err error) {
	if err != nil {
		l.refused++
	}
}

func TestNoAllocation(t *testing.T) {
	names := map[string]func(int64) string{
		"short": func(id int64) string { return fmt.Sprint("User", id) },
		"long":  func(id int64) string { return fmt.Sprint(strings.Repeat("É", 20+int(id%7)*9), "User", id) },
	}
	for length, name := range names {
		// Package regexp, which MATCHES uses, fills a pool of its own on first use and after a collection.
		newLoad(LoadOptions{}, name).round()
		for _, o := range []LoadOptions{{}, {Lateness: 20 * time.Millisecond}, {Reserve: 5000}, {Reserve: 5000, Lateness: 20 * time.Millisecond}} {
			t.Run(fmt.Sprintf("%s names, lateness %v, reserve %d", length, o.Lateness, o.Reserve), func(t *testing.T) {
				l := newLoad(o, name)
				if o.Reserve == 0 {
					for range 3 {
						l.round()
					}
				}
				if n := mallocs(func() { l.round(); l.round() }); n != 0 {
					t.Errorf("%d allocations", n)
				}
				if l.refused > 0 {
					t.Errorf("%d calls failed", l.refused)
				}
				for i, n := range l.matches {
					if n == 0 {
						t.Errorf("%s never matched", reflect.TypeFor[LoadHandlers]().Field(i).Name)
					}
				}
				if s := l.m.Stats(); s.Runs != 0 || s.Keys != 0 || s.Held != 0 {
					t.Errorf("state outlived every window: %+v", s)
				}
			})
		}
	}
}

func TestRefusingAllocatesNothing(t *testing.T) {
	m := NewPairMatcher(PairHandlers{}, PairOptions{})
	must(t, m.AdvanceTo(at(10)))
	var err error
	if n := mallocs(func() { err = m.PushA(&PairA{Ts: at(1)}) }); n != 0 || err == nil {
		t.Errorf("%d allocations, and the error %v", n, err)
	}
}
