package pay

import (
	"bytes"
	"context"
	"encoding/json"
	"math/big"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/uuid"
	"github.com/shopspring/decimal"

	"github.com/cepgen/cepgen/runtime/runner"
)

var firstID = uuid.MustParse("6ba7b810-9dad-11d1-80b4-00c04fd430c8")

func TestListsMapsAndMethods(t *testing.T) {
	for _, c := range []struct {
		invoice Invoice
		want    InvoiceReadMatch
	}{
		{
			Invoice{
				At: noon, ID: firstID, Amount: decimal.RequireFromString("999.99"), Related: []uuid.UUID{{1}, firstID},
				Lines: []Line{{"a", 2, 0.1}, {"b", 3, 7}}, Tags: []string{"a", "b"}, Email: "ann@example.com", Replaces: &Invoice{Lines: []Line{{Count: 4}}},
				Headers: map[string][]string{"via": {"w", "x"}}, Limits: map[string]int32{"eur": 0, "example.com": 8},
			},
			InvoiceReadMatch{
				Large: true, Count: 5, Domain: some("example.com"), Tags: []string{"a", "b"}, Tag: some("b"), HasA: true, Bulk: true, Dime: true,
				LastSku: some("b"), Eur: some[int32](0), Limit: some[int64](8), Via: some("w"), ViaX: true, Circular: true, Anns: true, Earlier: some(4),
			},
		},
		{Invoice{At: noon, ID: firstID}, InvoiceReadMatch{Bulk: true}},
	} {
		var got []InvoiceReadMatch
		m := NewInvoiceMatcher(InvoiceHandlers{Read: func(match *InvoiceReadMatch) { got = append(got, *match.Clone()) }}, InvoiceOptions{})
		record, _ := json.Marshal(c.invoice)
		must(t, m.PushInvoice(&c.invoice))
		must(t, m.PushJSON(record))
		must(t, m.PushInvoice(&Invoice{At: noon}))
		must(t, m.PushInvoice(&Invoice{At: noon, ID: firstID, Amount: decimal.NewFromInt(Large)}))
		c.want.Start, c.want.End = noon, noon
		if diff := cmp.Diff([]InvoiceReadMatch{c.want, c.want}, got); diff != "" {
			t.Errorf("-want +got:\n%s", diff)
		}
	}
}

func TestOwnFormsAreCopiedAndStored(t *testing.T) {
	for _, lateness := range []time.Duration{0, time.Hour} {
		var got []*InvoiceAgainMatch
		handlers := InvoiceHandlers{Again: func(match *InvoiceAgainMatch) { got = append(got, match.Clone()) }}
		m := NewInvoiceMatcher(handlers, InvoiceOptions{Lateness: lateness})
		serial := new(big.Int).Lsh(big.NewInt(1), 100)
		e := Invoice{At: noon, ID: firstID, Amount: decimal.RequireFromString("0.10"), Serial: new(big.Int).Set(serial), Limits: map[string]int32{"eur": 1}}
		must(t, m.PushInvoice(&e))
		e.Serial.Add(e.Serial, big.NewInt(1))
		e.Limits["eur"]++
		var saved bytes.Buffer
		must(t, m.Snapshot(&saved))
		m = NewInvoiceMatcher(handlers, InvoiceOptions{Lateness: lateness})
		must(t, m.Restore(&saved))
		must(t, m.PushInvoice(&e))
		must(t, m.Drain())
		if len(got) != 1 || got[0].ID != firstID || got[0].Amount.StringFixed(2) != "0.10" || got[0].Serial.Value.Cmp(serial) != 0 {
			t.Errorf("with a lateness of %v, got %v", lateness, got)
		}
	}
}

func TestBadRecordsNameTheirField(t *testing.T) {
	m := NewInvoiceMatcher(InvoiceHandlers{}, InvoiceOptions{})
	const at, id = `"at": "2026-03-01T12:00:00Z"`, `"id": "6ba7b810-9dad-11d1-80b4-00c04fd430c8"`
	for members, want := range map[string]string{
		at + `, "amount": 1`:                          "field ID is missing",
		at + `, "id": "6ba7", "amount": 1`:            "field ID: invalid UUID length",
		at + `, ` + id + `, "amount": "lots"`:         "field Amount: ",
		at + `, ` + id + `, "amount": 1, "tags": [1]`: "field Tags: ",
	} {
		if err := m.PushJSON([]byte("{" + members + "}")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", members, err)
		}
	}
	must(t, m.PushXML([]byte(`<Invoice at="2026-03-01T12:00:00Z" id="6ba7b810-9dad-11d1-80b4-00c04fd430c8"><amount>1.5</amount><tags>["a"]</tags></Invoice>`)))
	if stats := m.Stats(); stats.Matches != 1 {
		t.Errorf("the XML record gave %+v", stats)
	}
}

func TestAUUIDKeyShards(t *testing.T) {
	const keys = 200
	serials := map[uuid.UUID]int64{}
	m := NewInvoiceMatcher(InvoiceHandlers{Again: func(match *InvoiceAgainMatch) { serials[match.ID] = match.Serial.Value.Int64() }}, InvoiceOptions{})
	r := runner.NewSharded(m, 3, runner.Options{EventTime: true})
	if count, reason := r.Shards(); count != 3 {
		t.Fatal("there is one shard:", reason)
	}
	push, e := runner.Pusher(r, m.PushInvoice), Invoice{At: noon, Serial: new(big.Int), Limits: map[string]int32{}}
	for i := range 2 * keys {
		e.ID[0], e.Limits["eur"] = byte(i%keys), int32(i)
		e.Serial.SetInt64(int64(i))
		must(t, push(&e))
	}
	ended, end := context.WithCancel(t.Context())
	end()
	must(t, r.Run(ended))
	for i := range keys {
		if serial, found := serials[uuid.UUID{byte(i)}]; !found || serial != int64(i) {
			t.Fatalf("key %d has the serial %d, %t", i, serial, found)
		}
	}
}
