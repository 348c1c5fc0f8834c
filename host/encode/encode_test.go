package encode

import (
	"encoding/json"
	"encoding/xml"
	"math"
	"math/rand/v2"
	"net/netip"
	"strings"
	"testing"
	"time"
)

func TestSpellings(t *testing.T) {
	zoned := netip.MustParseAddr(`fe80::1%"<`)
	for _, c := range []struct {
		got  []byte
		want string
	}{
		{JSONFloat(nil, math.NaN()), `"NaN"`},
		{JSONFloat(nil, math.Inf(1)), `"Infinity"`},
		{JSONFloat(nil, math.Inf(-1)), `"-Infinity"`},
		{JSONFloat(nil, 2500), `2500`},
		{JSONFloat(nil, 1e21), `1e+21`},
		{Duration(nil, 90*time.Second), `90`},
		{Duration(nil, -1050*time.Millisecond), `-1.05`},
		{Duration(nil, 1), `0.000000001`},
		{Duration(nil, math.MinInt64), `-9223372036.854775808`},
		{JSONTime(nil, time.Date(2026, 3, 1, 12, 0, 1, 5e8, time.FixedZone("", 3600))), `"2026-03-01T11:00:01.5Z"`},
		{JSONIP(nil, netip.MustParseAddr("192.0.2.1")), `"192.0.2.1"`},
		{JSONIP(nil, zoned), `"fe80::1%\"<"`},
		{XMLIP(nil, zoned), `fe80::1%"&lt;`},
		{XMLText(nil, "a\x00\xff\n]]>"), "a\ufffd\ufffd&#xA;]]&gt;"},
	} {
		if string(c.got) != c.want {
			t.Errorf("got %s, want %s", c.got, c.want)
		}
	}
}

func TestFloatsReadBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		want := math.Float64frombits(random.Uint64())
		if math.IsNaN(want) || math.IsInf(want, 0) {
			continue
		}
		var got float64
		if err := json.Unmarshal(JSONFloat(nil, want), &got); err != nil || got != want {
			t.Fatalf("%v reads back as %v, %v", want, got, err)
		}
	}
}

func FuzzTextStaysText(f *testing.F) {
	for _, seed := range []string{"", `"},{"x":"`, "</a><b>&amp;", "a\r\n\tb\\", "\x00\x1f\x7f", "é\xc3\u2028\u0085\uffff😀\ufffd"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		asJSON, asXML := JSONString(nil, text), XMLText(nil, text)
		if strings.ContainsAny(string(asJSON)+string(asXML), "\r\n\u0085\u2028\u2029") {
			t.Errorf("a line break is left in %q or %q", asJSON, asXML)
		}
		var got string
		if err := json.Unmarshal(asJSON, &got); err != nil || got != string([]rune(text)) {
			t.Errorf("%s reads back as %q, %v", asJSON, got, err)
		}
		want := strings.Map(func(r rune) rune {
			if r < ' ' && !strings.ContainsRune("\t\r\n", r) || r == 0xfffe || r == 0xffff {
				return '\ufffd'
			}
			return r
		}, text)
		if err := xml.Unmarshal([]byte("<a>"+string(asXML)+"</a>"), &got); err != nil || got != want {
			t.Errorf("%s reads back as %q, %v", asXML, got, err)
		}
	})
}

func TestNothingAllocates(t *testing.T) {
	b, ip, now := make([]byte, 0, 512), netip.MustParseAddr("fe80::1%eth0"), time.Now()
	allocations := testing.AllocsPerRun(10, func() {
		JSONIP(JSONTime(JSONFloat(Duration(XMLText(JSONString(b, "é\n\x01"), "<\xff"), 1500), 0.1), now), ip)
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}
