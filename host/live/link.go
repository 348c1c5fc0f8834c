package live

import (
	"sync"
	"time"

	"github.com/cepgen/cepgen/host/console"
)

// Link is the state of a source's connection.
type Link struct {
	Up     bool
	Cause  string // why it is down
	Breaks int64
	Losses int64
	Lost   int64 // messages, as far as they were counted

	Tried, CatchesUp bool
	Since            time.Time // when it last came up
}

// Monitor is the part of a Receiver that keeps a Link, and tells the user of its changes.
type Monitor struct {
	Name   string // of the source
	Say    func(format string, args ...any)
	Dialed bool // its coming up is worth a line

	mutex sync.Mutex
	link  Link
}

// Link returns the state now.
func (m *Monitor) Link() Link { return m.Change(func(*Link) {}) }

// Change alters the state without a word, and returns what it was.
func (m *Monitor) Change(alter func(*Link)) (was Link) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	was = m.link
	alter(&m.link)
	return was
}

func (m *Monitor) Up() {
	was := m.Change(func(l *Link) { l.Up, l.Tried, l.Since, l.Cause = true, true, time.Now(), "" })
	if !was.Up && m.Dialed {
		m.Say("%s: connected", m.Name)
	}
}

func (m *Monitor) Down(cause error, catchesUp bool) {
	was := m.Change(func(l *Link) {
		if l.Up {
			l.Breaks++
		}
		l.Up, l.Tried, l.CatchesUp, l.Cause = false, true, catchesUp, cause.Error()
	})
	switch {
	case was.Up && !catchesUp:
		m.Say("%s: %v; trying again, and what is sent until then is missed", m.Name, cause)
	case was.Cause != cause.Error():
		m.Say("%s: %v; trying again", m.Name, cause)
	}
}

func (m *Monitor) Lost(messages int64, cause string) {
	m.Change(func(l *Link) { l.Losses, l.Lost = l.Losses+1, l.Lost+messages })
	what := "input may have been lost"
	if messages > 0 {
		what = "lost " + console.Count(messages, "message", "messages")
	}
	m.Say("%s: %s: %s", m.Name, what, cause)
}
