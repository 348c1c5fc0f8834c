package runner_test

import (
	"context"
	"fmt"
	"log"
	"sync"
	"time"

	"github.com/cepgen/cepgen/generated/unpaid"
	"github.com/cepgen/cepgen/runtime/runner"
)

// Two goroutines report orders. One is not paid within the hour, and no further event is needed to say so.
func Example() {
	ctx, stop := context.WithCancel(context.Background())
	m := unpaid.NewMatcher(unpaid.Handlers{Unpaid: func(match *unpaid.UnpaidMatch) {
		fmt.Println("not paid:", match.Customer)
		stop()
	}}, unpaid.Options{Lateness: time.Second})

	r := runner.New(m, runner.Options{})
	order, payment := runner.Pusher(r, m.PushOrder), runner.Pusher(r, m.PushPayment)

	placed := time.Now().Add(-time.Hour - time.Second)
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	var shops sync.WaitGroup
	shops.Go(func() {
		check(order(&unpaid.Order{Ts: placed, OrderID: 1, Customer: "ann", Total: 30}))
		check(payment(&unpaid.Payment{Ts: placed, OrderID: 1, Amount: 30}))
	})
	shops.Go(func() { check(order(&unpaid.Order{Ts: placed, OrderID: 2, Customer: "bob", Total: 45})) })
	shops.Wait()

	check(r.Run(ctx))
	// Output: not paid: bob
}
