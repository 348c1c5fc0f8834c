package floods

import (
	"fmt"
	"math"
	"net/netip"
	"time"

	"github.com/cepgen/cepgen/examples/cookbook"
	"github.com/cepgen/cepgen/runtime"
)

// openRuns is how many of an attack's opening events fit in its rule's window.
const openRuns = 10_000

// attack is a flood for one rule. It stays just short of a match, so that runs pile up, and completes
// one now and then.
type attack struct {
	rule  string
	apart time.Duration
	event func(i int, at time.Time) Event
}

var attacks = []attack{
	{"block-list", time.Hour / openRuns, beacons},
	{"brute-force", time.Minute / openRuns, bruteForce},
	{"card-testing", time.Hour / openRuns, cardTesting},
	{"failures-then-success", 10 * time.Minute / openRuns, guessing},
	{"fall-and-recovery", time.Hour / openRuns, rallies},
	{"first-seen", 90 * 24 * time.Hour / openRuns, traveller},
	{"hourly-totals", time.Hour / openRuns, busyStore},
	{"impossible-travel", 24 * time.Hour / openRuns, sharedAccount},
	{"new-administrator", 24 * time.Hour / openRuns / 2, newAccounts},
	{"outlier", 30 * 24 * time.Hour / openRuns, regular},
	{"password-spraying", 10 * time.Minute / openRuns, spraying},
	{"process-chain", 12 * time.Hour / openRuns / 4, macros},
	{"running-total", 24 * time.Hour / openRuns / 2, smallTransfers},
	{"sessions", 30 * time.Minute / openRuns, crawler},
	{"silent-sensor", 5 * time.Minute / openRuns, heartbeats},
	{"step-deadlines", time.Hour / openRuns, repeatedOrder},
	{"spending-velocity", 24 * time.Hour / openRuns, pennies},
	{"too-hot", 30 * time.Minute / openRuns, warmFridge},
	{"unpaid-order", time.Hour / openRuns / 2, instalments},
}

// Cookbook has a flood for each rule of the cookbook.
func Cookbook() (all []Flood) {
	for _, a := range attacks {
		text, err := cookbook.Rules.ReadFile(a.rule + "/rules.ceq")
		if err != nil {
			panic(err)
		}
		all = append(all, Flood{a.rule, string(text), a.events})
	}
	return all
}

func (a attack) events() []Event {
	start := time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	events := make([]Event, Length)
	for i := range events {
		events[i] = a.event(i, start.Add(time.Duration(i)*a.apart))
	}
	return events
}

// seldom holds once in several windows. It does not hold near the end, where open runs are counted.
func seldom(i int) bool { return i%50_000 == 25_001 }

func address(first byte, n int) netip.Addr {
	return netip.AddrFrom4([4]byte{first, byte(n >> 16), byte(n >> 8), byte(n)})
}

// beacons has one host call a listed network every other time.
func beacons(i int, at time.Time) Event {
	if i%2 == 0 {
		return event("Connection", at, "web1", address(10, i), "good.example")
	}
	return event("Connection", at, "web1", address(203, 113<<8|i%256), "")
}

// bruteForce tries one account from ever new addresses.
func bruteForce(i int, at time.Time) Event { return event("Login", at, "root", address(10, i), false) }

// traveller logs in from a hundred countries, and now and then from a new one.
func traveller(i int, at time.Time) Event {
	if seldom(i) {
		return event("Login", at, "root", fmt.Sprint("new-", i))
	}
	return event("Login", at, "root", fmt.Sprint("country-", i%100))
}

// regular pays much the same each time, but for a rare spree.
func regular(i int, at time.Time) Event {
	if seldom(i) {
		return event("Payment", at, "ann", int64(50_000))
	}
	return event("Payment", at, "ann", int64(1000+i%300))
}

// pennies keeps a day's total just under the limit.
func pennies(i int, at time.Time) Event {
	if seldom(i) {
		return event("Payment", at, "card-1", int64(20_000), true)
	}
	return event("Payment", at, "card-1", int64(9), true)
}

// cardTesting probes one card at a thousand merchants.
func cardTesting(i int, at time.Time) Event {
	amount := 0.99
	if seldom(i) {
		amount = 900
	}
	return event("Payment", at, "card-1", fmt.Sprint("shop-", i%1000), amount, true)
}

// guessing tries one account from one address.
func guessing(i int, at time.Time) Event {
	return event("Login", at, "root", address(10, 1), seldom(i))
}

// rallies sets a new high with each tick for half an hour, and then falls by a tenth and recovers.
func rallies(i int, at time.Time) Event {
	const half = openRuns / 2
	round, tick := i/openRuns, i%openRuns
	price := 1000 + float64(round*half+min(tick, half))/100
	if tick > half {
		price *= 0.9 + 0.1*math.Abs(float64(tick-half)/(half/2)-1)
	}
	return event("Tick", at, "ACME", price)
}

// sharedAccount logs in from all over one region, and seldom from another continent.
func sharedAccount(i int, at time.Time) Event {
	city, lat, lon := "Paris", 48+float64(i%97)/97, 2+float64(i%89)/89
	if seldom(i) {
		city, lat, lon = "Sydney", -33.9, 151.2
	}
	known := func(degrees float64) runtime.Optional[float64] {
		return runtime.Optional[float64]{Value: degrees, Valid: true}
	}
	return event("Login", at, "alice", true, city, known(lat), known(lon))
}

// newAccounts creates one account again and again, and adds it to an ordinary group.
func newAccounts(i int, at time.Time) Event {
	const domain = "S-1-5-21-1004336348-1177238915-682003330-"
	switch {
	case i%2 == 0:
		return event("Created", at, domain+"1105", "helpdesk")
	case seldom(i):
		return event("Added", at, domain+"1105", "Domain Admins", domain+"512", "mallory")
	}
	return event("Added", at, domain+"1105", "Domain Users", domain+"513", "mallory")
}

// spraying keeps to one account fewer than the rule reports.
func spraying(i int, at time.Time) Event {
	user := fmt.Sprint("user-", i%4)
	if seldom(i) {
		user = "root"
	}
	return event("Login", at, user, address(10, 1), false)
}

// macros runs whole chains on one host, of which one in a thousand connects to the internet.
func macros(i int, at time.Time) Event {
	id, parent := fmt.Sprint("p", i), fmt.Sprint("p", i-1)
	if step := i % 4; step < 3 {
		return event("Process", at, "desk-1", id, parent, []string{"WINWORD.EXE", "cmd.exe", "curl.exe"}[step])
	}
	if i/4%1000 == 0 {
		return event("Connect", at, "desk-1", parent, netip.MustParseAddr("203.0.113.7"))
	}
	return event("Connect", at, "desk-1", parent, address(10, i))
}

// smallTransfers changes the password once a day, and sends a little to each of many new payees.
func smallTransfers(i int, at time.Time) Event {
	payee := fmt.Sprint("payee-", i/2)
	switch {
	case i%(2*openRuns) == 0:
		return event("PasswordChange", at, "acct-1")
	case i%2 == 0:
		return event("NewPayee", at, "acct-1", payee)
	case seldom(i):
		return event("Transfer", at, "acct-1", payee, 6000.0)
	}
	return event("Transfer", at, "acct-1", payee, 40.0)
}

// heartbeats has one sensor chatter, and another that is seldom heard.
func heartbeats(i int, at time.Time) Event {
	if seldom(i) {
		return event("Heartbeat", at, "cellar")
	}
	return event("Heartbeat", at, "roof")
}

// warmFridge seldom cools.
func warmFridge(i int, at time.Time) Event {
	celsius := 9 + float64(i%31)/10
	if seldom(i) {
		celsius = 4
	}
	return event("Reading", at, "fridge-1", celsius)
}

// instalments repeats one order, and pays a cent at a time. That covers all but one order in a thousand.
func instalments(i int, at time.Time) Event {
	switch {
	case i%2 == 1:
		return event("Payment", at, int64(1), int64(1))
	case i/2%1000 == 0:
		return event("Order", at, int64(1), int64(2*openRuns))
	}
	return event("Order", at, int64(1), int64(openRuns/2))
}

// busyStore has all the sales of each hour.
func busyStore(i int, at time.Time) Event {
	return event("Sale", at, "north", int64(100+i*7919%10_000), int64(1+i%3))
}

// crawler never pauses, beside a visitor who is seldom seen.
func crawler(i int, at time.Time) Event {
	if seldom(i) {
		return event("Click", at, "ann", "/")
	}
	return event("Click", at, "crawler", fmt.Sprint("/page/", i%1000))
}

// repeatedOrder places one order again and again, and packs and ships it just in time.
func repeatedOrder(i int, at time.Time) Event {
	switch i % openRuns {
	case openRuns - 2:
		return event("Packed", at, int64(1))
	case openRuns - 1:
		return event("Shipped", at, int64(1))
	}
	return event("Placed", at, int64(1))
}
