package gentest

import (
	"testing"

	"github.com/cepgen/cepgen/internal/random"
	"github.com/cepgen/cepgen/nfa"
)

var histories = []string{
	"A a BY k HISTORY A h OVER 6s WHERE a.v * count(h) >= sum(h.v) RETURN avg(h.n) AS a, min(h.g) AS b, max(h.t) AS c, h.s, first(h.due) AS d, round(stddev(h.v), 6) AS e",
	"B b HISTORY A(v > 0) h OVER 9 EVENTS HISTORY B g OVER 3s RETURN count(DISTINCT h.t) AS a, count(DISTINCT h.g) AS b, list(DISTINCT h.addr) AS c, list(g.n) AS d, median(h.g) AS e, percentile(h.g, 10%) AS f, percentile(h.g, 1) AS g, percentile(g.id % 7, 0.3) AS i",
	"A a ; B b BY lower(s), ok HISTORY C h OVER 20s WHERE count(h) < 3 AND b.v + a.v > coalesce(h.v, 0) WITHIN 8s MATCH STRICT RETURN sum(h.v * h.w) AS a",
	"A a ; NOT B n ; TIMEOUT BY a.k = n.v = h.k HISTORY C h OVER 5s WHERE n.w <= count(h) HAVING count(h) > 0 WITHIN 3s RETURN count(h) AS a",
	"C c+ ; END BY k HISTORY Q0 h OVER 3 EVENTS WHERE c.v >= count(h) - 1 MATCH STRICT WITHIN 5s RETURN h.end AS a",

	"A(v > 0) a BY k MATCH UNORDERED RETURN a.id, a.t",
	"Q5(id % 2 = 0) q MATCH UNORDERED RETURN q.id",
	"Q6 x ; B b WITHIN 5s RETURN x.id AS a, b.id AS b",
	"D(n > 0) d MATCH UNORDERED RETURN d.id",
	"Q7 q MATCH UNORDERED RETURN q.a",
}

func TestHistoriesAndUnorderedQueries(t *testing.T) {
	var trials []trial
	for _, tr := range []trial{
		{source: random.Verbatim(histories...)},
		{source: random.Verbatim(histories...), options: nfa.Options{Large: true}},
		{source: random.Verbatim(histories...).Only("Q7", "Q8")}, // no query needs A or D themselves in order
	} {
		tr.scripts, tr.patience = random.New(0, 40).Scripts, 20
		if _, err := tr.prepare(); err != nil {
			t.Fatal(err)
		}
		trials = append(trials, tr)
	}
	for _, f := range failures(t, trials, true) {
		t.Error(f.describe())
	}
}
