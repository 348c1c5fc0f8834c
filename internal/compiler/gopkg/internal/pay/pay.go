// Package pay has protobuf messages and other rich types. Its tests run the matchers that are generated for them.
package pay

import (
	"errors"
	"math/big"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/cepgen/cepgen/internal/compiler/gopkg/internal/pay/pb"
)

//go:generate go tool cepgen-build messages.ceq
//go:generate go tool cepgen-build invoices.ceq --prefix Invoice

// Envelope has a message as a field.
type Envelope struct {
	Offset  int64      `json:"offset"`
	Payment *pb.Opaque `json:"payment"`
}

// Line is an item of an Invoice.
type Line struct {
	SKU   string  `json:"sku"`
	Count int16   `json:"count"`
	Price float32 `json:"price"`
}

// Invoice has slices, maps, methods, and types with forms of their own.
type Invoice struct {
	At       time.Time           `json:"at"`
	ID       uuid.UUID           `json:"id"`
	Amount   decimal.Decimal     `json:"amount"`
	Serial   *big.Int            `json:"serial,omitempty"`
	Related  []uuid.UUID         `json:"related,omitempty"`
	Lines    []Line              `json:"lines,omitempty"`
	Tags     []string            `json:"tags,omitempty"`
	Headers  map[string][]string `json:"headers,omitempty"`
	Limits   map[string]int32    `json:"limits,omitempty"`
	Email    string              `json:"email,omitempty"`
	Replaces *Invoice            `json:"replaces,omitempty"`
}

// Large has the name of a method, and keeps its meaning.
const Large = 1000

func (i *Invoice) Large() bool { return len(i.Lines) > 1 }

func (i *Invoice) Count() (n int) {
	for _, line := range i.Lines {
		n += int(line.Count)
	}
	return n
}

func (i Invoice) Domain() (string, error) {
	_, domain, found := strings.Cut(i.Email, "@")
	if !found {
		return "", errors.New("no domain")
	}
	return domain, nil
}

func Masked(c *pb.Card) string {
	if c == nil {
		return "none"
	}
	return "****" + c.GetLast4()
}

func Nanos(t *timestamppb.Timestamp) int32 { return t.GetNanos() }

func Parts(address string) []string { return strings.Split(address, "@") }
