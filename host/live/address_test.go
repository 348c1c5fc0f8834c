package live

import (
	"fmt"
	"testing"
)

func TestAKafkaAddressListsBrokers(t *testing.T) {
	t.Setenv("CEPGEN_BROKERS", "a:1,[::1]:2")
	t.Setenv("CEPGEN_ODD", "ann:secret@a")
	for text, want := range map[string]string{
		"kafka://a:1,b,c:3/t":                    "kafka://a:1,b,c:3/t ",
		"kafkas://ann:x,y@${CEPGEN_BROKERS}/t?a": "kafkas://a:1,[::1]:2/t ann:x,y",
		"kafka://a:1,/t":                         "",
		"kafka://a:x,b:2/t":                      "",
		"kafka://${CEPGEN_ODD}/t":                "",
	} {
		var got string
		if a, err := Parse(text); err == nil {
			got = fmt.Sprint(a, " ", a.User)
		}
		if got != want {
			t.Errorf("%s is %q, want %q", text, got, want)
		}
	}
}
