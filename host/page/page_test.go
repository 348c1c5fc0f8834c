package page

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"net/netip"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cepgen/cepgen/host/match"
	"github.com/cepgen/cepgen/host/state"
	"github.com/cepgen/cepgen/runtime"
)

func written(t *testing.T, p *Page, o match.Outcome) string {
	t.Helper()
	var b bytes.Buffer
	if err := p.Write(&b, &o); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func mentions(t *testing.T, page string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(page, text) {
			t.Errorf("the page lacks %q", text)
		}
	}
}

func TestRankingBoundsHold(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	zipf := rand.NewZipf(random, 1.2, 1, 1_000_000)
	r, exact := newRanking(100), map[rankedKey]int64{}
	for range 50_000 {
		key := rankedKey{"k", fmt.Sprint(zipf.Uint64())}
		exact[key]++
		if r.add(key); len(r.counts) > r.room {
			t.Fatalf("it holds %d keys", len(r.counts))
		}
	}
	for key, want := range exact {
		c, kept := r.counts[key]
		if kept && (want < c.Count || want > c.Count+c.Missed) || !kept && want > r.forgotten {
			t.Errorf("%s came %d times, but has %+v, and forgotten keys up to %d", key.Value, want, c, r.forgotten)
		}
	}
	for i, c := range r.top(3) {
		if c.Value != strconv.Itoa(i) || c.Missed != 0 {
			t.Errorf("in place %d is %+v", i, c)
		}
	}
}

func TestAKeyThatAForgottenOneMayBeatIsNotRanked(t *testing.T) {
	r := newRanking(10)
	for i := range 105 {
		r.add(rankedKey{"k", "often"})
		r.add(rankedKey{"k", fmt.Sprint(i)})
	}
	if top := r.top(5); len(top) != 1 || top[0].Count != 105 {
		t.Errorf("got %+v", top)
	}
}

func TestEachTimeFallsInItsBar(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for bits := 1; bits <= 64; bits++ {
		var line timeline
		s, want := line.newSeries(), map[int64]int64{}
		times := make([]int64, 200)
		for i := range times {
			times[i] = int64(random.Uint64()) >> (64 - bits)
			line.add(s, times[i])
		}
		for _, at := range times {
			bar := line.bar(at)
			if want[bar]++; time.Unix(0, at).Before(line.barTime(bar)) || !time.Unix(0, at).Before(line.barTime(bar+1)) {
				t.Fatalf("%d is not in bar %d of %v", at, bar, line.width())
			}
		}
		counts := strings.Fields(line.strip(s).Counts)
		for i, got := range counts {
			if got != fmt.Sprint(want[line.bar(line.first)+int64(i)]) {
				t.Fatalf("%d bits: bar %d has %s", bits, i, got)
			}
		}
		if ticks := len(line.ticks()); len(counts) > mostBars || ticks > mostTicks || ticks == 0 {
			t.Errorf("%d bits: %d bars and %d ticks", bits, len(counts), ticks)
		}
	}
}

func TestValuesReadApart(t *testing.T) {
	type name string
	long := strings.Repeat("é", 500)
	for want, got := range map[string]Field{
		"ann": Value("", "ann"), `""`: Value("", ""), `"a "`: Value("", "a "), `"a\u202e\xff"`: Value("", "a\u202e\xff"),
		"0": Value("", math.Copysign(0, -1)), "::1": Value("", netip.IPv6Loopback()), "1m30s": Value("", 90*time.Second),
		"bob": Value("", name("bob")), `"\u202eb"`: Value("", bytes.NewBufferString("\u202eb")),
		"[1, 2]": Value("", []int64{1, 2}), "true": Member{Field: "B", Optional: true}.read(reflect.ValueOf(struct{ B runtime.Optional[bool] }{runtime.Maybe(true, true)})),
	} {
		if got.Text != want {
			t.Errorf("got %s, want %s", got.Text, want)
		}
	}
	if a, b := Value("", long+"a").Text, Value("", long+"b").Text; a == b || len(a) > 2*mostValueSize {
		t.Errorf("two long keys read %s and %s", a, b)
	}
	if key := Key(Value("", "a · b"), Value("", "c")); key == Key(Value("", "a"), Value("", "b · c")) {
		t.Errorf("two keys read %s", key)
	}
}

func TestAHugeRunMakesASmallPageThatSaysSo(t *testing.T) {
	queries := make([]Query, mostDetailed+2)
	for i := range queries {
		queries[i] = Query{Name: fmt.Sprint("Q", i), Key: "k"}
	}
	const matches = 201 * 600
	p, wide := New([]string{"many.ceq"}, queries), strings.Repeat("x", 5000)
	for i := range matches {
		at := time.Unix(int64(i), 0)
		p.Rejected(match.Reject{Place: "in:1", Cause: wide})
		if m := p.Add(i%(mostDetailed+1), at, at, fmt.Sprint(i)); m != nil {
			m.Bind("a", 1000, slices.Repeat([]Event{{Time: at, Fields: []Field{Value("s", wide)}}}, 20))
		}
	}
	page := written(t, p, match.Outcome{Counts: state.Counts{Matches: matches, Bad: matches}})
	if len(page) > 2*mostBytes {
		t.Errorf("the page has %d bytes", len(page))
	}
	mentions(t, page, "600 matches; the first 3 are shown", "980 earlier events", "The first 200 of 120,600 rejected",
		"<td>Q200</td><td>600</td>", "no matches: 1</summary>\n<p>Q201", "too many keys to count", "(5,000 bytes")
	if strings.Contains(page, `class="alert"`) {
		t.Error("the page has an alert")
	}
}

func TestGraveQueriesComeFirstAndKeepTheirMatches(t *testing.T) {
	queries := slices.Repeat([]Query{{Name: "Noise", Level: "low"}}, mostDetailed)
	queries = append(queries, Query{Name: "Dump", Title: "Dump <of> secrets", Level: "Critical", Author: "the team"})
	p := New(nil, queries)
	for i := range queries {
		at := time.Unix(int64(i), 0)
		if p.Add(i, at, at, "") == nil {
			t.Errorf("the match of query %d is not kept", i)
		}
	}
	page := written(t, p, match.Outcome{Counts: state.Counts{Matches: int64(len(queries))}})
	mentions(t, page, `<a href="#query-1">Dump &lt;of&gt; secrets</a>`, "by the team", "<td>Noise</td>", "192 more")
	if strings.Index(page, "Dump") > strings.Index(page, "Noise") {
		t.Error("a low query comes before the critical one")
	}
}

func TestAnEmptyRunAndADoubtfulOne(t *testing.T) {
	mentions(t, written(t, New(nil, nil), match.Outcome{}), "None.")
	mentions(t, written(t, New(nil, []Query{{Name: "Q"}}), match.Outcome{Counts: state.Counts{Matches: 2}, Partial: true}),
		"This page has 0 matches and the output 2", "Some input was not read")
}
