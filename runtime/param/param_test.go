package param

import (
	"fmt"
	"strings"
	"testing"
)

func TestSet(t *testing.T) {
	var got string
	setters := Setters{
		"int": printing(Int, &got), "float": printing(Float, &got), "string": printing(String, &got), "bool": printing(Bool, &got),
		"ip": printing(IP, &got), "time": printing(Time, &got), "duration": printing(Duration, &got),
	}
	for _, c := range []struct{ name, text, want string }{
		{"int", "010", "10"}, {"int", "-0x1f", "-31"}, {"int", "1_000", "1000"}, {"int", "1.5", ""}, {"int", "9223372036854775808", ""},
		{"float", "7%", "0.07"}, {"float", "1e3", "1000"}, {"float", "NaN", ""}, {"float", "", ""},
		{"string", " a=b", " a=b"}, {"bool", "TRUE", "true"}, {"bool", "maybe", ""},
		{"ip", "::ffff:10.0.0.1", "10.0.0.1"}, {"ip", "10.0.0.0/8", ""},
		{"time", "2026-03-01 12:00", "2026-03-01 12:00:00 +0000 UTC"}, {"time", "noon", ""},
		{"duration", "1d2h", "26h0m0s"}, {"duration", "-1d2h", "-26h0m0s"}, {"duration", "-5s", "-5s"},
		{"duration", "5", ""}, {"duration", "1h2d", ""}, {"duration", "200000d", ""},
	} {
		got = ""
		if err := setters.Set(c.name, c.text); got != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%s %q gave %q and %v, want %q", c.name, c.text, got, err, c.want)
		}
	}
	if err := setters.Set("long", "1"); err == nil || !strings.Contains(err.Error(), "bool, duration") {
		t.Errorf("an unknown name gave %v", err)
	}
}

func printing[T any](parse func(string) (T, error), out *string) func(string) error {
	return From(parse, func(v T) { *out = fmt.Sprint(v) })
}
