package host

import (
	"context"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	// stopGrace is how long a program may take to finish after a signal. It needs longer only if
	// nothing reads its output.
	stopGrace = 5 * time.Second
	// checkpointGrace is added for a program that may have a large checkpoint to write.
	checkpointGrace = 55 * time.Second
)

// cleanKey finds, in a StopContext, whether a signal is an ordinary end for the program.
type cleanKey struct{}

func stopCleanly(ctx context.Context) {
	if clean, ok := ctx.Value(cleanKey{}).(*atomic.Bool); ok {
		clean.Store(true)
	}
}

func endsCleanly(ctx context.Context) bool {
	clean, ok := ctx.Value(cleanKey{}).(*atomic.Bool)
	return ok && clean.Load()
}

// stopSignal is why a program was asked to stop.
type stopSignal struct{ signal syscall.Signal }

func (s *stopSignal) Error() string { return "signal: " + s.signal.String() }

// StopContext returns a context that the first SIGINT or SIGTERM ends. A second ends the process.
func StopContext() context.Context {
	ctx, cancel := context.WithCancelCause(context.WithValue(context.Background(), cleanKey{}, new(atomic.Bool)))
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM} {
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	go func() {
		stop := &stopSignal{(<-signals).(syscall.Signal)}
		signal.Stop(signals)
		cancel(stop)
		if time.Sleep(stopGrace); endsCleanly(ctx) {
			time.Sleep(checkpointGrace)
		}
		stop.raise()
	}()
	return ctx
}

// raise ends the process by the signal, so that a shell which waits for it stops too.
func (s *stopSignal) raise() {
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(s.signal) == nil {
		time.Sleep(time.Second)
	}
	os.Exit(128 + int(s.signal))
}
