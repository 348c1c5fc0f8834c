package api

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"
)

func collectEnded(options ListsOptions) (*ListsMatcher, *[]*ListsEndedMatch) {
	var got []*ListsEndedMatch
	return NewListsMatcher(ListsHandlers{Ended: func(m *ListsEndedMatch) { got = append(got, m.Clone()) }}, options), &got
}

func TestAPushedListMayBeChangedAfterwards(t *testing.T) {
	for _, lateness := range []time.Duration{0, time.Hour} {
		for _, batched := range []bool{false, true} {
			m, got := collectEnded(ListsOptions{Lateness: lateness})
			start, batch := ListsStart{Ts: time.Unix(1, 0), Args: []string{"a", "b"}, Ports: []int64{22}}, m.NewBatch()
			if batched {
				batch.AddStart(&start)
			} else {
				m.PushStart(&start)
			}
			start.Args[1], start.Ports[0] = "changed", 0
			batch.Push(nil)
			var snapshot bytes.Buffer
			if err := m.Snapshot(&snapshot); err != nil {
				t.Fatal(err)
			} else if err := m.Restore(&snapshot); err != nil {
				t.Fatal(err)
			}
			m.PushStop(&ListsStop{Ts: time.Unix(2, 0), Arg: "b"})
			if m.Drain(); len(*got) != 1 || fmt.Sprint((*got)[0].Args, (*got)[0].Ports) != "[a b] [22]" {
				t.Errorf("lateness %v, batched %t: got %v", lateness, batched, *got)
			}
		}
	}
}

func TestListsAllocateNothingOnceWarm(t *testing.T) {
	matches := 0
	m := NewListsMatcher(ListsHandlers{Ended: func(*ListsEndedMatch) { matches++ }}, ListsOptions{Lateness: 5 * time.Second})
	start, stop := ListsStart{Args: []string{"a", "b"}, Ports: []int64{0, 1}}, ListsStop{Arg: "b"}
	now := time.Unix(0, 0)
	load := func() {
		for i := range int64(1000) {
			now = now.Add(time.Second)
			start.Ts, start.Ports[0], stop.Ts = now, i%50, now
			m.PushStart(&start)
			m.PushStop(&stop)
		}
	}
	load()
	if n := mallocs(load); n != 0 || matches < 1900 {
		t.Errorf("%d allocations, and %d matches", n, matches)
	}
}

func TestDecodedListsAndComputedFieldsAllocateNothing(t *testing.T) {
	m := NewListsMatcher(ListsHandlers{}, ListsOptions{})
	records := []byte(`{"type":"Start","ts":2,"key":1,"args":["a","b"],"ports":[1,2]} {"type":"Stop","sent":1,"key":1,"arg":"b"}`)
	load := func() {
		for range 3000 {
			m.PushJSON(records)
		}
	}
	load()
	if n := mallocs(load); n != 0 || m.Stats().Matches != 6000 {
		t.Errorf("%d allocations, and %+v", n, m.Stats())
	}
}

func TestRecordsAreQuotedAndNumbered(t *testing.T) {
	m, got := collectEnded(ListsOptions{})
	m.Intake().Origin = "here"
	var want []string
	for i := range 400 { // these pass the end of the reader's window many times
		want = append(want, fmt.Sprintf(`{"type": "Start", "ts": 2, "key": 1, "args": "b", "pad": %q}`, strings.Repeat("x", i*i)))
	}
	if err := m.ReadJSON(iotest.HalfReader(strings.NewReader(strings.Join(want, "\n")))); err != nil {
		t.Fatal(err)
	}
	element := `<Start ts="2" key="1"><args>a</args> <args>b</args></Start>`
	for range 20 {
		m.PushJSON([]byte(want[0]))
		m.ReadXML(iotest.OneByteReader(strings.NewReader("<log> " + element + " </log>")))
		want = append(want, want[0], element)
	}
	m.PushJSON([]byte(`{"type":"Stop","sent":1,"key":1,"arg":"b"}`))
	var texts []string
	numbers := map[int64]bool{}
	for _, match := range *got {
		if texts, numbers[match.N] = append(texts, match.Text), true; match.Source != "here" {
			t.Errorf("the origin is %q", match.Source)
		}
	}
	if !slices.Equal(texts, want) || len(numbers) != len(want) {
		t.Errorf("%d numbers for %d records, and these %d texts: %.80q", len(numbers), len(want), len(texts), texts)
	}
}
