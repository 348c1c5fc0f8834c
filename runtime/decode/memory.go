package decode

import (
	"strings"
	"time"
)

// Memory is what a decoder carries from one record to the next.
type Memory struct {
	Year, Day int // of the latest time that came without a year

	// An input of stream statements takes its times from its documents, or from their arrival.
	Dated, ByArrival bool
	Latest           int64

	Previous int64  // the latest time, where a zone may make it matter
	Header   string // the directives by which a log's header now differs from its first
}

// Memory returns what another decoder needs to go on after the latest record.
func (d *Decoder) Memory() (m Memory) {
	m.Year, m.Day = d.out.values.Calendar()
	if zone := d.out.values.Location; zone != nil && zone != time.UTC {
		m.Previous, _ = d.out.values.Previous()
	}
	if d.dialect.Directives.Present {
		m.Header = d.csv.Dialect.Restated(d.dialect)
	}
	if t, ok := d.strategy.(*Tree); ok && t.clock != clockUnknown {
		m.Dated, m.ByArrival, m.Latest = t.clock == clockDocument, t.clock == clockArrival, t.latest.UnixNano()
	}
	return m
}

// Guessed reports whether, since Recall, a time has been read that a Previous could have changed.
func (d *Decoder) Guessed() bool {
	_, guessed := d.out.values.Previous()
	return guessed
}

// Recall makes d go on from another decoder's Memory. It must follow Configure.
func (d *Decoder) Recall(m Memory) {
	d.out.values.SetCalendar(m.Year, m.Day)
	d.out.values.SetPrevious(m.Previous)
	if d.dialect.Directives.Present && m.Header != d.csv.Dialect.Restated(d.dialect) {
		d.csv.Dialect, d.csv.NewHeader = d.dialect, true
		for line := range strings.Lines(m.Header) {
			d.csv.Follow(line)
		}
	}
	if t, ok := d.strategy.(*Tree); ok && (m.Dated || m.ByArrival) {
		t.clock, t.latest = clockDocument, time.Unix(0, m.Latest).UTC()
		if m.ByArrival {
			t.clock = clockArrival
		}
	}
}
