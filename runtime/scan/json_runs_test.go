package scan

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"
)

func randomContent(r *rand.Rand) string {
	good := []string{"a", "é", "plain text", strings.Repeat("x", 31), `\\`, `\\`, `\"`, `\n`, `\/`, `\u00ae`, `\ud83d\ude00`, `\ud83d`, " !#\x7f"}
	bad := []string{`\x`, `\u12g4`, "\t", "\x00", "\x1f", `\ud83d\ude0`}
	var content strings.Builder
	for range r.IntN(30) {
		if r.IntN(100) == 0 {
			content.WriteString(bad[r.IntN(len(bad))] + " ")
		}
		content.WriteString(good[r.IntN(len(good))])
	}
	return content.String()
}

func TestLongStringsAgreeWithEncodingJSON(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 10_000 {
		quoted := `"` + randomContent(r) + `"`
		b := []byte(quoted + strings.Repeat(",", 6+r.IntN(40)))
		want, wantEnd := "", len(quoted)
		if json.Unmarshal([]byte(quoted), &want) != nil {
			wantEnd = gaveUp
		}
		var s JSON
		if got, end := s.escapedText(b, 1); string(got) != want || end != wantEnd || escapedEnd(b, 1) != wantEnd {
			t.Fatalf("%s: got %q, which ends at %d or %d; want %q at %d", quoted, got, end, escapedEnd(b, 1), want, wantEnd)
		}
		cut := b[:1+r.IntN(len(quoted)-1)]
		if _, end := s.escapedText(cut, 1); end != gaveUp || escapedEnd(cut, 1) != gaveUp {
			t.Fatalf("%s: it ends, though it was cut short", cut)
		}
		checkPick(t, `{"k":`+quoted+`,"not":`+quoted+`,"kk":`+quoted+`}`)
	}
}

func TestUnescapeRunAgreesWithPlainGo(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 10_000 {
		src := []byte(randomContent(r) + `"` + strings.Repeat(",", runBlock))
		got, want := make([]byte, len(src)), make([]byte, len(src))
		written, read := unescapeRun(got, src)
		wantWritten, wantRead := unescapeWords(want, src)
		if read != wantRead || string(got[:written]) != string(want[:wantWritten]) {
			t.Fatalf("%s: got %q up to %d, want %q up to %d", src, got[:written], read, want[:wantWritten], wantRead)
		}
		clear(got)
		room := r.IntN(len(got))
		if unescapeRun(got[:room], src); strings.Trim(string(got[room:]), "\x00") != "" {
			t.Fatalf("%s: more than %d bytes were written", src, room)
		}
	}
}
