package host

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"
)

// progressEvery is also the wait before the first line, so that a short execution shows none.
const progressEvery = 500 * time.Millisecond

// progress keeps one line on a terminal up to date.
type progress struct {
	terminal io.Writer // nil if standard error is none
	sources  []*source
	records  int64
	due      time.Time

	mutex sync.Mutex // sources and shards have things to say too
	width int        // of the line that is showing
}

func newProgress(w io.Writer, sources []*source) *progress {
	p := &progress{sources: sources, due: time.Now().Add(progressEvery)}
	if isTerminal(w) {
		p.terminal = w
	}
	return p
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func (p *progress) update(matches int64) {
	if p.terminal == nil || time.Now().Before(p.due) {
		return
	}
	line := fmt.Sprintf("%s%s, %s", p.percent(), count(p.records, "record", "records"), count(matches, "match", "matches"))
	p.mutex.Lock()
	defer p.mutex.Unlock()
	fmt.Fprintf(p.terminal, "\r%-*s", p.width, line)
	p.width, p.due = max(p.width, len(line)), time.Now().Add(progressEvery)
}

// percent says how much is read, if every input has a size.
func (p *progress) percent() string {
	var read, size int64
	for _, s := range p.sources {
		if s.in == nil || s.in.Size == 0 {
			return ""
		}
		read, size = read+s.in.Progress(), size+s.in.Size
	}
	return fmt.Sprintf("%d%% read, ", min(100, 100*read/max(size, 1)))
}

func (p *progress) clear() { p.replace(io.Discard, nil) }

// replace takes the line away, and writes text to w.
func (p *progress) replace(w io.Writer, text []byte) (int, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.width > 0 {
		fmt.Fprintf(p.terminal, "\r%s\r", strings.Repeat(" ", p.width))
		p.width = 0
	}
	return w.Write(text)
}

// share returns w, made to take the line away before it writes if it is a terminal too.
func (p *progress) share(w io.Writer) io.Writer {
	if p.terminal == nil || !isTerminal(w) {
		return w
	}
	return clearingWriter{p, w}
}

type clearingWriter struct {
	progress *progress
	w        io.Writer
}

func (c clearingWriter) Write(text []byte) (int, error) { return c.progress.replace(c.w, text) }
