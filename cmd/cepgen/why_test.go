//go:build long

package main

import "testing"

const whyRules = `EVENT Order   { ts time(s), id int, total float }
EVENT Payment { ts time(s), id int, amount float }
EVENT Ship    { ts time(s), id int, weight float }

QUERY ShippedUnpaid
PATTERN Order(total > 0) o ; NOT Payment p ; Ship s
BY id
WHERE p.amount >= o.total AND s.weight > o.total / 10
WITHIN 1m
RETURN o.id

QUERY Keyless PATTERN Order o ; Ship s WITHIN 1s RETURN o.id
`

const whyEvents = `{"type":"Order","ts":1,"id":1,"total":50}
{"type":"Order","ts":2,"id":2,"total":50}
{"type":"Order","ts":3,"id":3,"total":50}
{"type":"Order","ts":4,"id":4,"total":0}
{"type":"Payment","ts":10,"id":1,"amount":50}
{"type":"Payment","ts":11,"id":2,"amount":5}
{"type":"Ship","ts":20,"id":2,"weight":6}
{"type":"Ship","ts":21,"id":3,"weight":2}
{"type":"Order","ts":100,"id":5,"total":1}
`

func TestWhy(t *testing.T) {
	t.Parallel()
	f := newFolder(t, "rules.ceq", whyRules, "events.jsonl", whyEvents)
	const match = `{"query":"ShippedUnpaid","start":"1970-01-01T00:00:02Z","end":"1970-01-01T00:00:20Z","match":{"id":2}}` + "\n"
	f.cepgen("run", "rules.ceq", "events.jsonl", "--why", "ShippedUnpaid").prints(match).exits(0,
		`run 1, key "1"\n.*started by Order as o\n.*total = 50\)\n.*met NOT Payment p\n.*\n.*ended: a NOT barred the way; it was waiting for Ship s\n`,
		`Payment did not count for NOT p: amount >= o.total is not true \(rules.ceq:8\)\n +with amount = 5, o.total = 50\n.*\n.*took Ship as s\n.*\n.*matched\n`,
		`turned away Ship as s: .* is not true \(rules.ceq:8\)\n +with weight = 2, o.total / 10.0 = 5.*\n.*\n.*00:01:03Z  ended: its window closed; it was waiting for Ship s\n`,
		`key "5"\n.*\n.*\n +still open: it waits for Ship s\n`,
		`ShippedUnpaid: 4 runs, 1 match\n`,
		`events that started no run:\n +1 × Order as o: total > 0.0 is not true`)
	f.cepgen("run", "rules.ceq", "events.jsonl", "--why", "ShippedUnpaid", "--key", "7").prints(match).exits(0,
		`ShippedUnpaid, key "7": 0 runs, 0 matches\n +no event had that key; the first were "1", "2"`)
}

func TestWhyRefusesWhatItCannotAnswer(t *testing.T) {
	f := newFolder(t, "rules.ceq", whyRules)
	f.cepgen("run", "rules.ceq", "--why", "Shipped").exits(2, `no query is called "Shipped".*ShippedUnpaid, Keyless`)
	f.cepgen("run", "rules.ceq", "--key", "1").exits(2, "--key needs --why")
	f.cepgen("run", "rules.ceq", "--why", "Keyless", "--key", "1").exits(2, "has no BY")
	f.cepgen("run", "rules.ceq", "--why", "Keyless", "--state", "s", "--out", "o").exits(2, "--state")
}
