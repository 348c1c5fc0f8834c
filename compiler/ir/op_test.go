package ir

import "testing"

func TestOperatorTableIsConsistent(t *testing.T) {
	for _, op := range Ops() {
		info := op.Info()
		if info.Binds == 0 || info.Text == "" && op != OpGo {
			t.Errorf("operator %d has no row", op)
		}
		if info.Compares != (info.Opposite != NoOp) || info.Compares && info.Mirrored == NoOp {
			t.Errorf("%s: a comparison, and only a comparison, has both an opposite and a mirror", op)
		}
		relations := map[string]func(Op) Op{
			"opposite": func(op Op) Op { return op.Info().Opposite },
			"mirror":   func(op Op) Op { return op.Info().Mirrored },
			"dual":     func(op Op) Op { return op.Info().Dual },
		}
		for name, of := range relations {
			if other := of(op); other != NoOp && of(other) != op {
				t.Errorf("the %s of %s is %s, whose own is %s", name, op, other, of(other))
			}
		}
	}
}
