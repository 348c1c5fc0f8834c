package shop

import (
	"errors"
	"testing"

	engine "github.com/cepgen/cepgen/runtime"
)

func TestABatchReadsAStructWhenItIsAdded(t *testing.T) {
	var got, want matches
	single, b := want.matcher(Options{}), got.matcher(Options{}).NewBatch()
	order := Order{Extra: &Extra{}, Ship: &Address{Floor: new(int16(0))}, Status: Paid, Price: 0.1, Quantity: 7}
	for range 2 { // the second time, the error is at another place
		var wantErrors, gotErrors []int
		for i := range 6 {
			*order.Ship.Floor++
			floor := int(*order.Ship.Floor)
			order.Meta, order.Note, order.Bytes = at(floor/2), order.Note+"x", 2000
			if floor%5 == 0 {
				order.Bytes = 1 << 63
			}
			if b.AddOrder(&order); single.PushOrder(&order) != nil {
				wantErrors = append(wantErrors, i)
			}
		}
		if err := b.Push(func(i int, _ error) { gotErrors = append(gotErrors, i) }); !errors.Is(err, engine.ErrRange) {
			t.Errorf("2^63 bytes gave %v", err)
		}
		same(t, gotErrors, wantErrors)
	}
	if same(t, got, want); len(got.Heavy) == 0 || len(got.Calls) == 0 {
		t.Errorf("too few matches: %+v", got)
	}
}

// Cart's batch gives way to these.
type CartMatcherBatch struct{}

func (*CartMatcher) NewBatch() CartMatcherBatch { return CartMatcherBatch{} }

func TestABatchGivesWayToThePackagesNames(t *testing.T) {
	m := NewCartMatcher(CartHandlers{}, CartOptions{})
	same(t, m.NewBatch(), CartMatcherBatch{})
	must(t, m.NewBatch_().Push(nil))
}
