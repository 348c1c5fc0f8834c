package sample

import (
	"strings"
	"testing"

	"github.com/cepgen/cepgen/internal/treeoracle/play"
	"github.com/cepgen/cepgen/runtime/scan"
)

// A document that comes a byte at a time never fits a template, and a player compares the two ways.
// So each change to a document whose like has been seen must give the same events, or the same error.
func TestTemplatesChangeNothing(t *testing.T) {
	const (
		element = `<batch ts="1" x='y'>` + "\n" + ` <site>a b</site><r>1</r><p:r u="v">20</p:r><r/><end><z>q</z></end></batch>`
		alarm   = `<alarm ts="1"><skip a="b">c</skip><detail>d<i>e</i></detail></alarm>`
		record  = `{"type":"batch","site":"a b","r":[1,20],"ok":true,"n":null,"ts":1}`
		nested  = `{"more":{"x":["y",-1.5e3,false]}, "detail": "d", "ts": 1, "type": "alarm"}`
	)
	for _, c := range []struct {
		program        play.NewProgram
		config         scan.Config
		head, document string
	}{
		{stream, xmlText, "", element},
		{stream, xmlText, `<feed ts="9" time="8">`, element},
		{tree, xmlText, "", alarm},
		{tree, xmlText, "", strings.Replace(alarm, "d<i>", "<i>", 1)},
		{stream, jsonLines, "", record},
		{stream, wholeJSON, "[", record + ","},
		{tree, jsonLines, "", nested},
	} {
		player := play.NewPlayer(c.program)
		player.Causes = true
		for at := range len(c.document) {
			for _, change := range []string{"", " ", "\n", "\r", "0", "x", `"`, "'", `\`, `\n`, "&", "&lt;", "<", "<b/>", "/", "}", ","} {
				for _, end := range []int{at, at + 1} {
					changed := c.document[:at] + change + c.document[end:]
					input := c.head + strings.Join([]string{c.document, c.document, changed, c.document}, "\n")
					if lines := player.Play(c.config, input); len(lines) < 2 || strings.HasPrefix(lines[len(lines)-1], "but ") {
						t.Fatalf("%s\ngave %q", input, lines)
					}
				}
			}
		}
	}
}
