package decode

import "time"

// Memory is what a decoder carries from one record to the next.
type Memory struct {
	Year, Day int // of the latest time that came without a year

	// An input of stream statements takes its times from its documents, or from their arrival.
	Dated, ByArrival bool
	Latest           int64
}

// Memory returns what another decoder needs to go on after the latest record.
func (d *Decoder) Memory() (m Memory) {
	m.Year, m.Day = d.out.values.Calendar()
	if t, ok := d.strategy.(*Tree); ok && t.clock != clockUnknown {
		m.Dated, m.ByArrival, m.Latest = t.clock == clockDocument, t.clock == clockArrival, t.latest.UnixNano()
	}
	return m
}

// Recall makes d go on from another decoder's Memory. It must follow Configure.
func (d *Decoder) Recall(m Memory) {
	d.out.values.SetCalendar(m.Year, m.Day)
	if t, ok := d.strategy.(*Tree); ok && (m.Dated || m.ByArrival) {
		t.clock, t.latest = clockDocument, time.Unix(0, m.Latest).UTC()
		if m.ByArrival {
			t.clock = clockArrival
		}
	}
}
