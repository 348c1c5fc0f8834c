package lane

import (
	"io"
	"time"
)

const (
	// A read of bulkRead bytes suggests that more are waiting, for as long as bulkPause.
	bulkRead  = 16 << 10
	bulkPause = 250 * time.Millisecond
	// morePause is how long messages are waited for that a source has announced.
	morePause = 10 * time.Second
)

// meter watches the reads of a text.
type meter struct {
	io.Reader
	feed   *feed
	whole  bool // it is a message, so its reads say nothing of a backlog
	unsent int  // bytes read since the last chunk

	// A decoder reports a record that the end of the text cuts short, but not one that an error does.
	hidesFault bool
	fault      error
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.Reader.Read(p)
	if m.unsent += n; !m.whole {
		m.feed.expectMore(n >= bulkRead || n == len(p), bulkPause)
	}
	if m.hidesFault && err != nil && err != io.EOF {
		m.fault, err = err, io.EOF
	}
	return n, err
}

func (f *feed) expectMore(more bool, pause time.Duration) {
	if more {
		f.backlogUntil.Store(time.Now().Add(pause).UnixNano())
	} else {
		f.backlogUntil.Store(0)
	}
}

// behind reports whether the source seems to be working through a backlog.
func (f *feed) behind(now time.Time) bool {
	if behind := f.knowsBacklog.Load(); behind != nil {
		return f.linkNow().Up && (*behind)() || len(f.queue) > 0
	}
	return now.UnixNano() < f.backlogUntil.Load() || len(f.queue) > 0
}
