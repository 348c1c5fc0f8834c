// Orders shows a matcher that takes a program's own structs, calls its functions, and has a
// parameter. After a change to rules.ceq or to the structs, run go generate.
package main

import (
	"fmt"
	"log"
	"time"

	"github.com/cepgen/cepgen/examples/orders/geo"
)

//go:generate go tool cepgen-build rules.ceq

// CustomerID names a customer.
type CustomerID string

// Order is what the shop already had.
type Order struct {
	Customer CustomerID `json:"customer"`
	PlacedAt time.Time  `json:"placed_at"`
	Place    geo.Fix    `json:"place"`
	Cents    uint32     `json:"cents"`
}

func main() {
	m := NewMatcher(Handlers{
		Teleport: func(t *TeleportMatch) {
			fmt.Printf("%s moved %.0f km in %s\n", t.Customer, t.Km, t.End.Sub(t.Start))
		},
	}, Options{})

	noon := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	paris, rome := geo.Fix{Lat: 48.86, Lon: 2.35}, geo.Fix{Lat: 41.9, Lon: 12.5}
	order := func(customer CustomerID, after time.Duration, place geo.Fix) {
		if err := m.PushOrder(&Order{Customer: customer, PlacedAt: noon.Add(after), Place: place}); err != nil {
			log.Fatal(err)
		}
	}
	order("ann", 0, paris)
	order("bob", 0, paris)
	order("cyd", 0, paris)
	order("ann", time.Hour, rome)
	order("bob", 2*time.Hour, rome) // he could have flown

	m.SetMaxSpeed(130) // the airports have closed
	order("cyd", 2*time.Hour, rome)
}
