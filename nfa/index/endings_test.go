package index

import (
	"strings"
	"testing"
)

func TestEndings(t *testing.T) {
	for source, want := range map[string]string{
		`^S-1-5-(32-544|21-.*-51[29])$`: "32-544 -512 -519",
		`\.(exe|dll)$`:                  ".exe .dll",
		`[a-f][a-f]x\z`:                 "ax bx cx dx ex fx",
		`a+b$`:                          "b",
		`\.exe`:                         "",
		`(?m)\.exe$`:                    "",
		`(?i)\.exe$`:                    "",
		`a|b$`:                          "",
		`(a|b*)$`:                       "",
		`a\x{FFFD}$`:                    "",
	} {
		if got := strings.Join(Endings(source), " "); got != want {
			t.Errorf("%s: got %q, want %q", source, got, want)
		}
	}
}
