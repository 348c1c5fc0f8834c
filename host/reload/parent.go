package reload

// This is a successor's side of the connection to the first process.

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/url"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/cepgen/cepgen/host/console"
	"github.com/cepgen/cepgen/host/hold"
	"github.com/cepgen/cepgen/host/live"
	"github.com/cepgen/cepgen/runtime/metrics"
)

// successorFlag is a successor's first argument, and is followed by the descriptor of its socket. Its number is
// the version of all that the two exchange. A program that does not know the flag refuses it, and so does no harm.
const successorFlag = "--successor-1="

// Join returns the Process of a program's main function, and takes from os.Args what made it a successor.
func Join(stderr io.Writer) *Process {
	if len(os.Args) < 2 {
		return First(stderr)
	}
	number, found := strings.CutPrefix(os.Args[1], successorFlag)
	descriptor, err := strconv.Atoi(number)
	if !found || err != nil {
		return First(stderr)
	}
	os.Args = slices.Delete(os.Args, 1, 2)
	signal.Ignore(syscall.SIGHUP) // it is for the first process, whose group may get it
	socket, p := inheritSocket(descriptor), new(parent)
	p.stopped, p.stop = context.WithCancelCause(context.Background())
	p.peer = newPeer(socket, p)
	go p.peer.listen(socket)
	return &Process{Console: console.New(stderr), stderr: stderr, parent: p}
}

// parent is the first process.
type parent struct {
	peer     *peer
	stopped  context.Context
	stop     context.CancelCauseFunc
	pipeline atomic.Pointer[Pipeline]

	offered, accepted sync.Once
	offer             *Handover
	inForce           atomic.Bool
}

func (p *parent) context(ctx context.Context) context.Context {
	ctx, cancel := context.WithCancelCause(ctx)
	context.AfterFunc(p.stopped, func() { cancel(context.Cause(p.stopped)) })
	return ctx
}

func (p *parent) handover() *Handover {
	p.offered.Do(func() {
		if h := ask[Handover](p.peer, ready{}); h.Checkpoint != nil {
			p.offer = &h
		}
	})
	return p.offer
}

func (p *parent) takeOver() error {
	p.handover()
	p.accepted.Do(func() {
		ask[any](p.peer, accept{})
		p.inForce.Store(true)
	})
	return nil
}

func (p *parent) refuse(cause error) bool {
	if !p.inForce.Load() {
		p.peer.tell(refusal{cause.Error(), misfits(cause)})
	}
	return !p.inForce.Load()
}

func (p *parent) attach(pipeline Pipeline, sets Stamps) {
	p.pipeline.Store(&pipeline)
	p.peer.tell(running{sets})
}

// These methods are server's. The first process calls only once it has heard that the pipeline is running.

func (p *parent) answer(_ context.Context, call any) any {
	attached := p.pipeline.Load()
	if attached == nil {
		return nil
	}
	switch pipeline := *attached; call.(type) {
	case pause:
		h, err := pipeline.Pause()
		return paused{h, hold.Describe(err)}
	case readSets:
		stamps, err := pipeline.ReadSets()
		return setsRead{stamps, hold.Describe(err)}
	case askMetrics:
		var page metrics.Page
		pipeline.Metrics(&page)
		return page.Bytes()
	case askProblems:
		return pipeline.Problems()
	}
	return nil
}

func (p *parent) hear(told any) {
	switch told := told.(type) {
	case resume:
		(*p.pipeline.Load()).Resume(told.Replaced)
	case stop:
		p.stop(errors.New(told.Cause))
	}
}

// hungUp makes a kill of the first process one of this too.
func (p *parent) hungUp() { os.Exit(exitFailed) }

// address is a live.Address that gob can spell.
type address struct {
	Scheme, Host, Path string
	User               []string // a name, and perhaps a password
	Options            url.Values
}

func spell(a *live.Address) *address {
	if a == nil {
		return nil
	}
	spelled := &address{Scheme: a.Scheme, Host: a.Host, Path: a.Path, Options: a.Options}
	if a.User != nil {
		spelled.User = []string{a.User.Username()}
	}
	if password, found := a.User.Password(); found {
		spelled.User = append(spelled.User, password)
	}
	return spelled
}

func (a *address) parsed() *live.Address {
	if a == nil {
		return nil
	}
	parsed := &live.Address{Scheme: a.Scheme, Host: a.Host, Path: a.Path, Options: a.Options}
	switch len(a.User) {
	case 1:
		parsed.User = url.User(a.User[0])
	case 2:
		parsed.User = url.UserPassword(a.User[0], a.User[1])
	}
	return parsed
}

// Open is hold.Opener's.
func (p *parent) Open(r hold.Request) (hold.Source, error) {
	settings, err := json.Marshal(r.Settings)
	if err != nil {
		return nil, err
	}
	a := ask[sourceOpened](p.peer, openSource{
		Input: r.Input, Kind: r.Kind, Path: r.Path, Address: spell(r.Address), Settings: settings, Encoding: r.Encoding, MaxKept: r.MaxKept,
	})
	return remoteSource{p.peer, a.ID}, hold.Fault(a.Fault)
}

// remoteSource is a hold.Source of the first process. A call outlasts its ctx, since this process is then ending.
type remoteSource struct {
	peer *peer
	id   int
}

func (s remoteSource) ID() int { return s.id }

func (s remoteSource) Next(ctx context.Context, had hold.Receipt) (hold.Delivery, error) {
	return ask[hold.Delivery](s.peer, nextPieces{s.id, had}), ctx.Err()
}

func (s remoteSource) Read(_ context.Context, piece, offset int64, space []byte) hold.Stretch {
	stretch := ask[hold.Stretch](s.peer, readText{Source: s.id, Size: len(space), Piece: piece, Offset: offset})
	stretch.Data = space[:copy(space, stretch.Data)]
	return stretch
}

func (s remoteSource) Report(r hold.Report) { s.peer.report(report{s.id, r}) }
func (s remoteSource) Cursor() string       { return ask[string](s.peer, askCursor{s.id}) }
func (s remoteSource) Shut()                { s.peer.tell(shutSource{s.id}) }

func (s remoteSource) Keep(keep bool) error {
	return hold.Fault(ask[string](s.peer, keepTexts{s.id, keep}))
}
