// Package shop has types and functions of every shape that queries can use. Its tests run the matchers
// that are generated for them.
package shop

import (
	"errors"
	"net"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/cepgen/cepgen/internal/compiler/gopkg/internal/shop/geo"
)

//go:generate go tool cepgen-build orders.ceq
//go:generate go tool cepgen-build carts.ceq --prefix Cart

type (
	CustomerID string
	Status     uint8
	Stamp      time.Time
	UUID       [16]byte
)

const (
	Open Status = iota
	Paid
)

type Meta struct {
	PlacedAt time.Time `json:"placed_at"`
	Session  uint64    `json:"session,omitempty"`
}

type Extra struct {
	Note string `json:"note"`
}

type Address struct {
	City  string `json:"city"`
	Floor *int16 `json:"floor"`
}

// Order can be read from JSON too.
type Order struct {
	Cancelled *time.Time `json:"cancelled"`
	Meta
	*Extra
	Customer CustomerID    `json:"customer"`
	Status   Status        `json:"status"`
	Quantity int8          `json:"qty"`
	Price    float32       `json:"price,omitempty"`
	Bytes    uint64        `json:"bytes,omitempty"`
	Delay    time.Duration `json:"delay,omitempty"`
	Place    geo.Point     `json:"place"`
	Ship     *Address      `json:"ship"`
	From     net.IP        `json:"from"`
}

// event, and these others, have names that generated code uses for its variables and imports.
type event struct {
	Millis int64
	ID     UUID
	Tags   []string
	Counts map[string]*int
	Via    netip.Addr
	Due    Stamp
	depth  **uint16
}

func value(tags []string, tag string) bool { return slices.Contains(tags, tag) }

var snapshot, runtime, io, param, maps, unsafe, math, fmt struct{}

var _ = []struct{}{snapshot, runtime, io, param, maps, unsafe, math, fmt}

func Total(o *Order) float64 { return float64(o.Quantity) * float64(o.Price) }

func Homeless(a *Address) bool { return a == nil }

// Abs has the name of a built-in function.
func Abs(n int8) bool { return n > 0 }

func Twice(n int8) int { return 2 * int(n) }

func Share(total, parts int64) int64 { return total / parts }

func Domain(address string) (string, bool) {
	_, domain, found := strings.Cut(address, "@")
	return domain, found
}

func Hash(session uint64) (uint64, error) {
	if session == 0 {
		return 0, errors.New("no session")
	}
	return session >> 1, nil
}

func Largest(first float32, rest ...int) float32 { return max(first, float32(slices.Max(rest))) }

func Later(t Stamp, by time.Duration) time.Time { return time.Time(t).Add(by) }
