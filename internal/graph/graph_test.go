package graph

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"html"
	"io"
	"math/rand/v2"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func randomPanel(r *rand.Rand) *Panel {
	p := new(Panel)
	words := func() string { return strings.Repeat("word ", r.IntN(12)) }
	for i := range 1 + r.IntN(12) {
		p.Add(&Node{Label: fmt.Sprint(i), Notes: []string{words()}})
	}
	for range r.IntN(20) {
		p.Connect(p.Nodes[r.IntN(len(p.Nodes))], p.Nodes[r.IntN(len(p.Nodes))], words())
	}
	return p
}

func TestNothingOverlaps(t *testing.T) {
	const slack = 1e-6
	for seed := range uint64(300) {
		p := randomPanel(rand.New(rand.NewPCG(seed, 0)))
		l := lay(p)
		drawn, right := len(l.routes), 0.0
		for _, c := range l.columns {
			bottom := 0.0
			for _, v := range c.vertices {
				from, to := l.span(v)
				if v.y-v.above < bottom-slack || v.y+v.below > l.height+slack || from < right || to > c.x+c.width+slack {
					t.Fatalf("seed %d: %+v is out of its place", seed, v)
				}
				bottom, drawn = v.y+v.below, drawn+len(v.loops)
			}
			right = c.x + c.width
		}
		for _, r := range l.routes {
			head := r.vertices[len(r.vertices)-1]
			if r.backwards {
				head = r.vertices[0]
			}
			if head.node != r.edge.To || r.label().node != nil || head.column%2 != 0 {
				t.Fatalf("seed %d: the edge from %s to %s is astray", seed, r.edge.From.Label, r.edge.To.Label)
			}
		}
		if drawn != len(p.Edges) {
			t.Fatalf("seed %d: %d of %d edges are drawn", seed, drawn, len(p.Edges))
		}
	}
}

// awkward has texts that mean something in one of the formats, with how each should read.
var awkward = map[string]string{
	`</text><b>&amp;`: `</text><b>&amp;`, `a"] -> \N \`: `a"] -> \N \`, "`*x*` $$y$$ #35; |": "`*x*` $$y$$ #35; |",
	"fa:fa-car %%{x}%%": "fa:fa-car %%{x}%%", "a\nb\x00\u202e": `a\nb\x00\u202e`, "é 日本": "é 日本",
}

// everywhere has text as a panel's title, a node's label and an edge's.
func everywhere(text string) *Graph {
	p := &Panel{Title: text}
	p.Connect(p.Add(&Node{Label: text}), p.Add(new(Node)), text)
	return &Graph{Title: text, Panels: []*Panel{p}}
}

func svgTexts(t *testing.T, svg []byte) (texts []string) {
	t.Helper()
	for d := xml.NewDecoder(bytes.NewReader(svg)); ; {
		token, err := d.Token()
		if start, ok := token.(xml.StartElement); ok && start.Name.Local == "text" {
			texts = append(texts, "")
			err = d.DecodeElement(&texts[len(texts)-1], &start)
		}
		if err == io.EOF {
			return texts
		} else if err != nil {
			t.Fatalf("%v in\n%s", err, svg)
		}
	}
}

func checkTexts(t *testing.T, read func(*Graph) []string) {
	for text, want := range awkward {
		if got := read(everywhere(text)); !slices.Equal(got, []string{want, want, want}) {
			t.Errorf("%q reads as %q", text, got)
		}
	}
}

func TestTextStaysTextInSVG(t *testing.T) {
	checkTexts(t, func(g *Graph) []string { return svgTexts(t, g.SVG()) })
}

func TestTextStaysTextInGraphviz(t *testing.T) {
	if _, err := exec.LookPath("dot"); err != nil {
		t.Skip("Graphviz is not installed")
	}
	checkTexts(t, func(g *Graph) []string {
		cmd := exec.Command("dot", "-Tsvg")
		cmd.Stdin = bytes.NewReader(g.DOT())
		svg, err := cmd.Output()
		if err != nil {
			t.Fatalf("%v from\n%s", err, g.DOT())
		}
		return svgTexts(t, svg)
	})
}

func TestTextStaysTextInMermaid(t *testing.T) {
	inert, entity := regexp.MustCompile(`"((?:[\pL\d ,(]|#\d+;){2,})"`), regexp.MustCompile(`#\d+;`)
	checkTexts(t, func(g *Graph) (texts []string) {
		for _, found := range inert.FindAllStringSubmatch(string(g.Mermaid()), -1) {
			texts = append(texts, html.UnescapeString(entity.ReplaceAllString(found[1], "&$0")))
		}
		return texts
	})
}

func TestLongTextIsCutOffButKeptAsATooltip(t *testing.T) {
	long := strings.Repeat("日本", 100)
	g := &Graph{Panels: []*Panel{{Nodes: []*Node{{Label: long}}}}}
	texts := svgTexts(t, g.SVG())
	if len(texts) != mostLines || texts[0] != strings.Repeat("日本", boxColumns/4) || !strings.HasSuffix(texts[mostLines-1], "…") {
		t.Errorf("the lines are %q", texts)
	}
	if !bytes.Contains(g.SVG(), []byte("<title>"+long+"</title>")) {
		t.Error("the whole text is nowhere")
	}
}

func TestAHugeLabelGivesASmallPicture(t *testing.T) {
	p := new(Panel)
	p.Connect(p.Add(&Node{Label: "start"}), p.Add(&Node{Label: "end"}), strings.Repeat("'text', ", 50_000))
	if size := len((&Graph{Panels: []*Panel{p}}).SVG()); size > 20_000 {
		t.Errorf("the picture has %d bytes", size)
	}
}
