package reload

// The first process and a successor call each other over a pair of sockets, in gob. Each call is served on a
// goroutine of its own, since many wait for input. What needs no answer is acted on in the order in which it was
// sent, and before any later call. (Package net/rpc would link an HTTP server into every program.)

import (
	"bufio"
	"context"
	"encoding/gob"
	"io"
	"sync"

	"github.com/cepgen/cepgen/host/hold"
	"github.com/cepgen/cepgen/host/live"
	"github.com/cepgen/cepgen/host/source"
)

// A successor's calls, with their answers.
type (
	ready       struct{} // Handover
	accept      struct{} // nothing, once the pipeline in force has ended
	serveStatus struct { // its fault
		Address  string
		Security live.Security
	}
	openSource struct { // sourceOpened
		Input, Path string
		Kind        source.Kind
		Address     *address
		Settings    []byte // as JSON, which can leave out their functions
		Encoding    string
		MaxKept     int
	}
	sourceOpened struct {
		ID    int
		Fault string
	}
	nextPieces struct { // hold.Delivery
		Source  int
		Receipt hold.Receipt
	}
	readText struct { // hold.Stretch
		Source, Size  int
		Piece, Offset int64
	}
	askCursor struct{ Source int } // the cursor
	keepTexts struct {             // its fault
		Source int
		Keep   bool
	}
)

// What a successor tells.
type (
	refusal struct {
		Cause   string
		Misfits []string
	}
	running    struct{ Sets Stamps }
	shutSource struct{ Source int }
	report     struct {
		Source int
		hold.Report
	}
)

// The first process's calls, with their answers, and what it tells.
type (
	pause  struct{} // paused
	paused struct {
		Handover
		Fault string
	}
	readSets struct{} // setsRead
	setsRead struct {
		Stamps Stamps
		Fault  string
	}
	askMetrics  struct{} // the page's text
	askProblems struct{} // a list of them

	resume struct{ Replaced bool }
	stop   struct{ Cause string }
)

var registerCalls = sync.OnceFunc(func() {
	for _, value := range []any{
		ready{}, accept{}, serveStatus{}, openSource{}, sourceOpened{}, nextPieces{}, readText{}, askCursor{}, keepTexts{},
		refusal{}, running{}, shutSource{}, pause{}, paused{}, readSets{}, setsRead{}, askMetrics{}, askProblems{}, resume{}, stop{},
		Handover{}, hold.Delivery{}, hold.Stretch{},
	} {
		gob.Register(value)
	}
})

// frame is one message of gob.
type frame struct {
	Reports  []report // come first; there is one or more for each piece, so they travel together
	Call     uint64   // its number, or 0 if Body needs no answer
	IsAnswer bool
	Body     any // one of the types above
}

// server is one side's reaction to the other.
type server interface {
	// answer serves a call. Its ctx ends with the connection.
	answer(ctx context.Context, call any) any
	// hear takes a report, or whatever else needs no answer. It must not wait.
	hear(told any)
	// hungUp comes before any call fails.
	hungUp()
}

type peer struct {
	server server
	closed chan struct{}

	writing sync.Mutex
	buffer  *bufio.Writer
	encoder *gob.Encoder

	mutex   sync.Mutex
	reports []report
	calls   uint64
	answers map[uint64]chan any
}

func newPeer(w io.Writer, s server) *peer {
	registerCalls()
	p := &peer{server: s, closed: make(chan struct{}), buffer: bufio.NewWriter(w), answers: map[uint64]chan any{}}
	p.encoder = gob.NewEncoder(p.buffer)
	return p
}

// listen serves the other side until the connection ends.
func (p *peer) listen(r io.Reader) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	defer close(p.closed)
	defer p.server.hungUp()
	for decoder := gob.NewDecoder(r); ; {
		var f frame
		if decoder.Decode(&f) != nil {
			return
		}
		for _, r := range f.Reports {
			p.server.hear(r)
		}
		switch {
		case f.IsAnswer:
			p.mutex.Lock()
			p.answers[f.Call] <- f.Body
			delete(p.answers, f.Call)
			p.mutex.Unlock()
		case f.Call != 0:
			go func() { p.send(frame{Call: f.Call, IsAnswer: true, Body: p.server.answer(ctx, f.Body)}) }()
		case f.Body != nil:
			p.server.hear(f.Body)
		}
	}
}

func (p *peer) send(f frame) {
	p.writing.Lock()
	defer p.writing.Unlock()
	p.mutex.Lock()
	f.Reports, p.reports = p.reports, nil
	p.mutex.Unlock()
	// If these fail, the other side has gone, and listen finds that out.
	_ = p.encoder.Encode(&f)
	_ = p.buffer.Flush()
}

func (p *peer) tell(body any) { p.send(frame{Body: body}) }

func (p *peer) flush() { p.tell(nil) }

// report never waits for the socket.
func (p *peer) report(r report) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.reports = append(p.reports, r); len(p.reports) == 1 {
		go p.flush()
	}
}

// try makes a call, and reports whether it was answered.
func try[Answer any](p *peer, call any) (a Answer, answered bool) {
	reply := make(chan any, 1)
	p.mutex.Lock()
	p.calls++
	number := p.calls
	p.answers[number] = reply
	p.mutex.Unlock()
	p.send(frame{Call: number, Body: call})
	select {
	case body := <-reply:
		a, _ = body.(Answer) // or else it is nil
		return a, true
	case <-p.closed:
		return a, false
	}
}

// ask is try for a successor, which does not outlive the connection.
func ask[Answer any](p *peer, call any) Answer {
	a, _ := try[Answer](p, call)
	return a
}

func (r *refusal) Error() string { return r.Cause }
