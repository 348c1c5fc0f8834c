// Package console is a program's standard error: its messages, and one line of progress on a terminal.
package console

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"
)

// progressEvery is also the wait before the first line, so that a short run shows none.
const progressEvery = 500 * time.Millisecond

// Console writes whole lines. If that fails, there is nowhere left to say so.
type Console struct {
	// Echo, if set, is given each line of Say too.
	Echo func(string)

	w        io.Writer
	terminal bool
	due      time.Time

	mutex sync.Mutex // sources and shards have things to say too
	width int        // of the progress that is showing
}

// New returns a console that writes to w.
func New(w io.Writer) *Console {
	return &Console{w: w, terminal: IsTerminal(w), due: time.Now().Add(progressEvery)}
}

// IsTerminal reports whether w is one.
func IsTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Say prints one line. Any goroutine may call it.
func (c *Console) Say(format string, args ...any) {
	if c.Print(format, args...); c.Echo != nil {
		c.Echo(fmt.Sprintf(format, args...))
	}
}

// Print is Say for a line that Echo has no use for.
func (c *Console) Print(format string, args ...any) {
	_, _ = c.replace(c.w, fmt.Appendf(nil, format+"\n", args...))
}

// Progress shows a line, now and then, if there is a terminal.
func (c *Console) Progress(describe func() string) {
	if !c.terminal || time.Now().Before(c.due) {
		return
	}
	line := describe()
	c.mutex.Lock()
	defer c.mutex.Unlock()
	fmt.Fprintf(c.w, "\r%-*s", c.width, line)
	c.width, c.due = max(c.width, len(line)), time.Now().Add(progressEvery)
}

// Clear takes the progress away.
func (c *Console) Clear() { _, _ = c.replace(io.Discard, nil) }

// replace takes the progress away, and writes text to w.
func (c *Console) replace(w io.Writer, text []byte) (int, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.width > 0 {
		fmt.Fprintf(c.w, "\r%s\r", strings.Repeat(" ", c.width))
		c.width = 0
	}
	return w.Write(text)
}

// Share returns w, made to take the progress away before it writes if it is a terminal too.
func (c *Console) Share(w io.Writer) io.Writer {
	if !c.terminal || !IsTerminal(w) {
		return w
	}
	return clearingWriter{c, w}
}

type clearingWriter struct {
	console *Console
	w       io.Writer
}

func (c clearingWriter) Write(text []byte) (int, error) { return c.console.replace(c.w, text) }
