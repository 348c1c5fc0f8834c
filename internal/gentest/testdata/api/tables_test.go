package api

import (
	"bytes"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"
)

func pay(ts int64, amount float64, ip, tool string) *TablesPay {
	return &TablesPay{Ts: ts, Customer: "ann", Amount: amount, IP: netip.MustParseAddr(ip), Tool: tool}
}

func TestReplacingASetKeepsRunsAndOutlastsRestore(t *testing.T) {
	var got []float64
	handlers := TablesHandlers{Twice: func(m *TablesTwiceMatch) { got = append(got, m.Amount) }}
	m, other := NewTablesMatcher(handlers, TablesOptions{}), NewTablesMatcher(handlers, TablesOptions{})
	_ = m.PushPay(pay(1, 1, "192.0.2.1", ""))
	if err := m.SetBlocked([]netip.Prefix{netip.MustParsePrefix("192.0.2.0/24")}); err != nil {
		t.Fatal(err)
	}
	if err := m.SetTools([]string{"*", "a[b"}); err == nil || !strings.Contains(err.Error(), "entry 1: bad glob") {
		t.Fatalf("a bad glob gave %v", err)
	}
	var saved bytes.Buffer
	if err := m.Snapshot(&saved); err != nil || m.Restore(&saved) != nil {
		t.Fatal("the snapshot failed", err)
	}
	_ = m.PushPay(pay(2, 2, "10.0.0.1", "x"))
	if len(got) != 0 {
		t.Fatalf("the old networks or the refused patterns gave %v", got)
	}
	_ = m.PushPay(pay(3, 3, "192.0.2.9", ""))
	_ = m.PushPay(pay(4, 4, "1.1.1.1", `C:\PsExec.exe`))
	_ = other.PushPay(pay(1, 5, "1.1.1.1", ""))
	_ = other.PushPay(pay(2, 6, "10.0.0.1", ""))
	if want := []float64{1, 2, 3, 5}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestATableIsReplacedWholeOrNotAtAll(t *testing.T) {
	var last TablesOverMatch
	count := 0
	m := NewTablesMatcher(TablesHandlers{Over: func(m *TablesOverMatch) { last, count = *m, count+1 }}, TablesOptions{})
	ann := TablesCustomersRow{ID: "ann", Limit: 10, Tier: TablesOptional[string]{Value: "gold", Valid: true}, Since: time.Unix(9, 0)}
	if err := m.SetCustomers([]TablesCustomersRow{{ID: "bob"}, ann}); err != nil {
		t.Fatal(err)
	}
	if err := m.SetCustomers([]TablesCustomersRow{{ID: "cy"}, {ID: "cy"}}); err == nil || !strings.Contains(err.Error(), `"cy" is in the table twice`) {
		t.Fatalf("a repeated key gave %v", err)
	}
	e := pay(0, 11, "1.1.1.1", `C:\PSEXEC.EXE`)
	push := func() {
		for range 1000 {
			e.Ts++
			_ = m.PushPay(e)
		}
	}
	if push(); mallocs(push) != 0 {
		t.Error("lookups allocate")
	}
	if count != 2000 || last.Tier != ann.Tier || !last.Since.Value.Equal(ann.Since) || last.Home.Valid {
		t.Errorf("%d matches, and the last is %+v", count, last)
	}
}

func TestMetaIsFoundByQuery(t *testing.T) {
	want := map[string]any{"level": "high", "score": int64(7), "odds": 1.0, "tags": []any{"fraud"}}
	if got := map[string]any(TablesQueryMeta("Twice")); !reflect.DeepEqual(got, want) || TablesQueryMeta("Over") != nil {
		t.Errorf("got %#v", got)
	}
}
