package host

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// stopGrace is how long a program may take to finish after a signal. It needs longer only if
// nothing reads its output.
const stopGrace = 5 * time.Second

// stopSignal is why a program was asked to stop.
type stopSignal struct{ signal syscall.Signal }

func (s *stopSignal) Error() string { return "signal: " + s.signal.String() }

// notifyStop returns a context that the first SIGINT or SIGTERM ends. A second ends the process.
func notifyStop() context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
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
		time.Sleep(stopGrace)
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
