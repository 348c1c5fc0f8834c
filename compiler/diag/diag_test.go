package diag

import (
	"strings"
	"testing"
)

func TestAQuotedLineShowsNoSecretOfAnAddress(t *testing.T) {
	for line, want := range map[string]string{
		`in $a 'mqtt://ann:pé@host/a/#'; in $b 'nats://host/b';`: `in $a 'mqtt://******@host/a/#'; in $b 'nats://host/b';`,
		`in $a 'https://ann:p@host:1/key?k=1#token=t' time @ts;`: `in $a 'https://*****@host:1/***************' time @ts;`,
		`in $a 'http://host#token=t';`:                           `in $a 'http://host#*******';`,
		`WHERE a.url = 'http://host/page'`:                       `WHERE a.url = 'http://host/page'`,
	} {
		if got := (Diagnostic{Line: line}).String(); !strings.Contains(got, " "+want+"\n") {
			t.Errorf("got\n%swant %s", got, want)
		}
	}
}
