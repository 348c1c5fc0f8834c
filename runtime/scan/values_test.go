package scan

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"
)

// checkValues compares what read makes of each text with a value, or with "!" and a part of an error.
func checkValues[T any](t *testing.T, read func([]byte) (T, error), cases map[string]string) {
	t.Helper()
	for text, want := range cases {
		value, err := read([]byte(text))
		if part, refused := strings.CutPrefix(want, "!"); refused && (err == nil || !strings.Contains(err.Error(), part)) || !refused && (err != nil || fmt.Sprint(value) != want) {
			t.Errorf("%q: got %v, %v; want %s", text, value, err, want)
		}
	}
}

func TestNumbers(t *testing.T) {
	var auto Values
	checkValues(t, auto.Int, map[string]string{
		"0": "0", "-12": "-12", " +007 ": "7", "25643711.0": "25643711", "1.5E3": "1500", "1,234,567": "1234567", "12,34,567": "1234567",
		"1 234": "1234", "0x1F": "31", "9223372036854775807": "9223372036854775807", "-9223372036854775808": "-9223372036854775808",
		"9007199254740993.0": "9007199254740993", "0e99999": "0", "9223372036854775808": "!too large", "1e30": "!too large",
		"1.5": "!not a whole number", "1,234": "!--decimal", "": "!not a number", "-": "!not a number", "1_000": "!not a number", "0x": "!not a number", "1234567x": "!not a number",
	})
	checkValues(t, auto.Float, map[string]string{
		"1.234": "1.234", ".5": "0.5", "5.": "5", "−1,5": "-1.5", "0,123": "0.123", "1234,567": "1234.567", "1,234.5": "1234.5", "1.234,5": "1234.5",
		"1'234.5": "1234.5", "1\u202f234,5": "1234.5", "1,5e-3": "0.0015", "1,234": "!ambiguous", "1,23,4": "!not a number", "10.100.200.250": "!not a number",
		"NaN": "!not a number", "Inf": "!not a number", "1e999": "!too large", "0x1p2": "!not a number", ".": "!not a number", "1.2.3": "!not a number", "5%": "!not a number",
	})
	checkValues(t, (&Values{Decimal: DecimalPoint}).Float, map[string]string{"1,234": "1234", "1.234": "1.234", "1,5": "!decimal comma"})
	checkValues(t, (&Values{Decimal: DecimalComma}).Float, map[string]string{"1,234": "1.234", "1.234": "1234", "7": "7", "1.5": "!decimal point"})
	checkValues(t, (&Values{Decimal: DecimalUnsure}).Float, map[string]string{"1,234": "!ambiguous", "1.234": "!ambiguous", "1.5": "1.5", "1,5": "1.5", "12": "12"})
}

func FuzzNumber(f *testing.F) {
	for _, seed := range []string{"0", "-1.25", "123456789012345678", "0.1234567890123456789", "9007199254740993", "1e-7", "-0", "74.93588199999998"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := Float([]byte(text))
		if want, refused := strconv.ParseFloat(text, 64); refused == nil && strings.Trim(text, "0123456789+-.eE") == "" && (err != nil || math.Float64bits(got) != math.Float64bits(want)) {
			t.Fatalf("Float(%q) = %v, %v; want %v", text, got, err, want)
		}
		n, err := Int([]byte(text + "12345678")[:len(text)])
		if want, refused := strconv.ParseInt(text, 10, 64); refused == nil && (err != nil || n != want) {
			t.Fatalf("Int(%q) = %v, %v; want %v", text, n, err, want)
		}
		if err == nil && float64(n) != got && !strings.ContainsAny(text, "xX") {
			t.Fatalf("%q is the int %v, but the float %v", text, n, got)
		}
	})
}

func TestBoolAndIP(t *testing.T) {
	var v Values
	checkValues(t, v.Bool, map[string]string{"true": "true", " FALSE ": "false", "Yes": "true", "0": "false", "2": "!true or false", "": "!true or false"})
	checkValues(t, v.IP, map[string]string{" 10.0.0.1": "10.0.0.1", "::ffff:10.0.0.1": "10.0.0.1", "fe80::1%eth0": "fe80::1%eth0", "10.0.0": "!not an IP"})
	checkValues(t, v.IP, map[string]string{
		"10.0.0.1:443": "10.0.0.1", "[2001:db8::7]:443": "2001:db8::7", "[::1]": "::1", "2001:db8::7:443": "2001:db8::7:443", "[::ffff:10.0.0.1]:0": "10.0.0.1",
		"10.0.0.1:": "!not an IP", "10.0.0.1:65536": "!not an IP", "[::1]:x": "!not an IP", "[:1": "!not an IP", ":": "!not an IP", "host:80": "!not an IP",
	})
}

func inUTC(read func([]byte) (int64, error)) func([]byte) (string, error) {
	return func(b []byte) (string, error) {
		ns, err := read(b)
		return time.Unix(0, ns).UTC().Format("2006-01-02 15:04:05.999999999"), err
	}
}

func TestTimeSpellings(t *testing.T) {
	cases := map[string]string{
		"2026-03-14": "2026-03-14 00:00:00", "2026-03-14 3 pm": "2026-03-14 15:00:00", "3/14/2026 12:05 AM": "2026-03-14 00:05:00",
		"2026-03-14 15:04:05,25": "2026-03-14 15:04:05.25", "3/3/2026": "2026-03-03 00:00:00", "2016-12-31T23:59:60Z": "2017-01-01 00:00:00",
		"1773500645.123456789": "2026-03-14 15:04:05.123456789", "1773500645,5": "2026-03-14 15:04:05.5", "-0.5": "1969-12-31 23:59:59.5", "1.5": "1970-01-01 00:00:01.5",
		"03/04/2026": "!--date-order", "14/03/26": "!--date-order", "20260314": "!time(\"20060102\")", "1,234": "!--decimal", "Mar 14 15:04:05": "!--year",
		"1773500645000": "!time(ms), it would be 2026-03-14", "1773500645000000": "!time(us)", "1773500645000000000": "!time(ns)", "1e30": "!every unit",
		"2026-02-29T00:00:00Z": "!exists", "2026-03-14T24:00:01Z": "!exists", "0001-01-01T00:00:00Z": "!1678", "2026-03-14 15:04:05 IST": "!--timezone",
		"": "!not a time", "15:04:05": "!not a time", "2026-03": "!not a time", "March 2026": "!", "2026-03-14 15:04:05 7": "!not a time", "2026-03-14 13:00 pm": "!not a time",
	}
	for _, text := range []string{
		"2026-03-14T15:04:05Z", "2026-03-14t15:04:05z", " 2026-03-14 15:04:05 ", "2026-03-14T16:34:05+01:30", "2026-03-14 10:04:05-0500", "2026-03-14 17:04:05+02",
		"2026-03-14 15:04:05 +0000 UTC", "2026-03-14T16:04:05+01:00[Europe/Paris]", "2026/3/14 15:04:05", "2026.03.14 15.04.05", "20260314T150405Z", "20260314150405",
		"14/03/2026 15:04:05", "3/14/2026 3:04:05 PM", "3/14/26, 3:04:05\u202fp.m.", "14.03.2026 15:04:05", "14.3.26 15:04:05", "14-Mar-26 15:04:05", "14/Mar/2026:08:04:05 -0700",
		"Sat, 14 Mar 2026 15:04:05 GMT", "Sat Mar 14 08:04:05 PDT 2026", "March 14th, 2026 at 3:04:05pm", "Sat Mar 14 2026 16:04:05 GMT+0100 (Central European Time)", "1773500645", "1.773500645e9",
		"/Date(1773500645000)/", `\/Date(1773500645000+0100)\/`, "Mar 14, 2026 @ 15:04:05.000", "\u200e14\u200e.\u200e3\u200e.\u200e26 \u200f\u200e15\u200e:\u200e04:05",
		"2026-03-14 16:04:05 +0100 CET m=+5.480000001", "2026-03-14 18:04:05 +0300 +03 m=-0.1",
	} {
		cases[text] = "2026-03-14 15:04:05"
	}
	cases["2026-03-14T15:04:59.5Z"], cases["2026-03-14T15:04:61Z"] = "2026-03-14 15:04:59.5", "!exists"
	cases["2026-03-31T24:00:00Z"], cases["2026-03-31 24:00:00.5"] = "2026-04-01 00:00:00", "!exists"
	cases["/Date(-1500)/"], cases["/Date()/"], cases["/Date(-62135596800000)/"] = "1969-12-31 23:59:58.5", "!not a time", "!1678"
	checkValues(t, inUTC(new(Values).Time), cases)
	checkValues(t, inUTC((&Values{DateOrder: DayMonthYear}).Time), map[string]string{"03/04/2026": "2026-04-03 00:00:00", "2026-03-04": "2026-03-04 00:00:00", "04/13/2026": "!order dmy"})
	checkValues(t, inUTC((&Values{DateOrder: MonthDayYear}).Time), map[string]string{"03/04/26": "2026-03-04 00:00:00", "03.04.2026": "2026-03-04 00:00:00"})
}

func TestTimeZones(t *testing.T) {
	chicago, err := time.LoadLocation("America/Chicago")
	if err != nil {
		t.Fatal(err)
	}
	v := Values{Location: chicago}
	checkValues(t, inUTC(v.Time), map[string]string{
		"2026-01-10 06:00:00": "2026-01-10 12:00:00", "2026-07-10 07:00:00": "2026-07-10 12:00:00", "2026-07-10T12:00:00Z": "2026-07-10 12:00:00",
		"2026-11-01 01:30:00 CDT": "2026-11-01 06:30:00", "2026-11-01 01:30:00 CST": "2026-11-01 07:30:00", "0": "1970-01-01 00:00:00",
	})
	for layout, cases := range map[string]map[string]string{
		"02/01/2006 15:04":      {" 10/01/2026 06:00": "2026-01-10 12:00:00", "2026-01-10": "!layout"},
		"2006-01-02 15:04 MST":  {"2026-01-10 04:00 PST": "2026-01-10 12:00:00", "2026-01-10 12:00 UTC": "2026-01-10 12:00:00", "2026-01-10 04:00 IST": "!--timezone"},
		"2006-01-02 15:04-0700": {"2026-01-10 13:00+0100": "2026-01-10 12:00:00", "2026-01-10 12:00+0000": "2026-01-10 12:00:00"},
		"2006-01-02T15:04Z":     {"2026-01-10T12:00Z": "2026-01-10 12:00:00"},
	} {
		checkValues(t, inUTC(func(b []byte) (int64, error) { return v.LayoutTime(b, layout) }), cases)
	}
}

func TestYearRollsOver(t *testing.T) {
	plain, laidOut := Values{Year: 2026}, Values{Year: 2026}
	for _, c := range [][2]string{
		{"Feb 29", "!not a date in 2026"}, {"Dec 31", "2026-12-31"}, {"Jan  1", "2027-01-01"}, {"Dec 31", "2026-12-31"}, {"Jan  2", "2027-01-02"},
		{"Oct  9", "2027-10-09"}, {"Oct  8", "2027-10-08"}, {"Feb 29", "2028-02-29"},
	} {
		cases := map[string]string{c[0] + " 10:00:00": c[1]}
		if c[1][0] != '!' {
			cases[c[0]+" 10:00:00"] += " 10:00:00"
		}
		checkValues(t, inUTC(plain.Time), cases)
		checkValues(t, inUTC(func(b []byte) (int64, error) { return laidOut.LayoutTime(b, time.Stamp) }), cases)
	}
}

func TestUnitTime(t *testing.T) {
	var v Values
	checkValues(t, func(b []byte) (int64, error) { return v.UnitTime(b, time.Millisecond) }, map[string]string{
		"1773500645000": "1773500645000", "1.773500645E12": "1773500645000", "-5": "-5", "9214646399999": "9214646399999", "9214646400000": "!1678",
		"1773500645000000": "!time(us)", "1.5": "!whole", "2026-03-14": "!no unit",
	})
}

func TestTimeAgreesWithPackageTime(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var v Values
	for range 20_000 {
		want := time.Unix(firstSecond+86400+random.Int64N(lastSecond-firstSecond-2*86400), random.Int64N(1e9))
		want = want.In(time.FixedZone("", (random.IntN(97)-48)*900))
		for _, layout := range []string{time.RFC3339Nano, "Mon, 2 Jan 2006 3:04:05.000000000 PM -0700"} {
			if got, err := v.Time([]byte(want.Format(layout))); err != nil || got != want.UnixNano() {
				t.Fatalf("%s: got %v, %v", want.Format(layout), time.Unix(0, got), err)
			}
		}
	}
}

func FuzzTime(f *testing.F) {
	for _, seed := range []string{"2026-03-14T15:04:05.5+01:00", "Sat Mar 14 3:04 PM 2026", "14/03/26", "1773500645.5", "20260314T1504"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := (&Values{Year: 2026}).Time([]byte(text))
		want, refused := time.Parse(time.RFC3339, text)
		if refused == nil && err == nil && got != want.UnixNano() {
			t.Fatalf("%q: got %v, want %v", text, time.Unix(0, got), want)
		}
	})
}

func TestValuesAllocateNothing(t *testing.T) {
	var v Values
	allocations := testing.AllocsPerRun(10, func() {
		v.Int([]byte("25643711.0"))
		v.Float([]byte("1.234,5"))
		v.Float([]byte("74.93588199999998e1"))
		v.Number([]byte("no number"))
		v.Bool([]byte("YES"))
		v.UnitTime([]byte("1.7e12"), time.Millisecond)
	})
	ip, date, seconds, stamp := []byte("2001:db8::1"), []byte("Sat, 14 Mar 2026 15:04:05 GMT"), []byte("1773500645.5"), []byte("2026-03-14 15:04:05")
	allocations += testing.AllocsPerRun(10, func() {
		v.IP(ip)
		v.Time(date)
		v.Time(seconds)
		v.LayoutTime(stamp, time.DateTime)
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}
