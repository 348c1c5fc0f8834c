package live

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

type deaf struct{ Receiver }

func (deaf) Up()              {}
func (deaf) Down(error, bool) {}

func TestOnlyALastingRefusalEndsASourceThatWasUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		const outageEnds = 3 * refusalsLast
		err := Reconnect(t.Context(), &Address{}, Connection{CatchesUp: func() bool { return true }, Serve: func(r Receiver) error {
			switch since := time.Since(start); {
			case since == 0:
				r.Up()
			case since > 2*outageEnds:
				return nil
			case since < refusalsLast/2 || since > outageEnds:
				return Refuse(errors.New("wrong password"))
			}
			return errors.New("no connection")
		}})(deaf{})
		if refused := time.Since(start) - outageEnds; err == nil || refused < refusalsLast || refused > refusalsLast+time.Minute {
			t.Errorf("it ended with %v after refusals for %s", err, refused)
		}
	})
}
