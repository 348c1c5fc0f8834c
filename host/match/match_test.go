package match

import (
	"slices"
	"testing"
	"time"

	"github.com/cepgen/cepgen/host/clock"
)

// timers is a Stage to which only some moments matter.
type timers struct {
	Stage
	due, advanced []int64
}

func (s *timers) NextDue(limit int64) (int64, bool) {
	next := s.due[len(s.advanced)]
	return next, next <= limit
}

func (s *timers) AdvanceTo(t time.Time) error {
	s.advanced = append(s.advanced, t.UnixNano())
	return nil
}

func TestTimeGoesNoFurtherThanItMust(t *testing.T) {
	stage := &timers{due: []int64{10, 20, 90}}
	d := Driver{Stage: stage, Newest: clock.NoTime}
	if d.Advance(5); d.Changed {
		t.Error("nothing was due")
	}
	if d.Advance(50); !slices.Equal(stage.advanced, []int64{10, 20}) || d.Newest != 20 || !d.Changed {
		t.Errorf("advanced to %v, and the newest time is %d", stage.advanced, d.Newest)
	}
}
