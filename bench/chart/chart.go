// Package chart draws the benchmarks' bar chart as SVG.
package chart

import (
	"bytes"
	"fmt"
	"html"
)

// Chart compares a few series in each of several groups, on one linear scale.
type Chart struct {
	Title, Subtitle string
	Series          []string // at most three; the first stands out
	Groups          []Group
}

// Group has one bar for each series.
type Group struct {
	Name, Detail string
	Rates        []float64 // a second
}

const (
	width      = 760
	margin     = 24
	barsLeft   = 190
	longestBar = width - barsLeft - 90
	barHeight  = 16
	barPitch   = 20
	groupGap   = 20
	headHeight = 108
)

// style gives the chart a background of its own, since a page's theme need not be the system's.
const style = `<style>
svg{--paper:#fff;--ink:#1f2328;--soft:#59636e;--rule:#d1d9e0;--s0:#0969da;--s1:#9aa4af;--s2:#d1600a}
@media(prefers-color-scheme:dark){svg{--paper:#0d1117;--ink:#f0f6fc;--soft:#9198a1;--rule:#3d444d;--s0:#4493f8;--s1:#656c76;--s2:#f0883e}}
text{font:13px system-ui,sans-serif;fill:var(--ink,#1f2328)}
.title{font-size:17px}.title,.strong{font-weight:600}.soft{fill:var(--soft,#59636e)}
.paper{fill:var(--paper,#fff)}.paper,line{stroke:var(--rule,#d1d9e0)}
.s0{fill:var(--s0,#0969da)}.s1{fill:var(--s1,#9aa4af)}.s2{fill:var(--s2,#d1600a)}
</style>`

type canvas struct{ bytes.Buffer }

func (c *canvas) add(format string, args ...any) { fmt.Fprintf(c, format+"\n", args...) }

func (c *canvas) text(x, y float64, class, text string) {
	c.add(`<text x="%.0f" y="%.0f" class="%s">%s</text>`, x, y, class, html.EscapeString(text))
}

// SVG draws the chart.
func (ch *Chart) SVG() []byte {
	pitch := len(ch.Series)*barPitch + groupGap
	height := headHeight + len(ch.Groups)*pitch
	var c canvas
	c.add(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" role="img">`, width, height)
	c.add("<title>%s</title>\n%s", html.EscapeString(ch.Title), style)
	c.add(`<rect class="paper" x=".5" y=".5" width="%d" height="%d" rx="8"/>`, width-1, height-1)
	c.text(margin, 34, "title", ch.Title)
	c.text(margin, 55, "soft", ch.Subtitle)
	for i, name := range ch.Series {
		x := barsLeft + 180*i
		c.add(`<rect class="s%d" x="%d" y="75" width="12" height="12" rx="2"/>`, i, x)
		c.text(float64(x+18), 86, "", name)
	}
	var fastest float64
	for _, g := range ch.Groups {
		for _, rate := range g.Rates {
			fastest = max(fastest, rate)
		}
	}
	for i, g := range ch.Groups {
		c.group(g, float64(headHeight+i*pitch), longestBar/fastest)
	}
	c.add("</svg>")
	return c.Bytes()
}

func (c *canvas) group(g Group, top, scale float64) {
	c.text(margin, top+22, "strong", g.Name)
	c.text(margin, top+40, "soft", g.Detail)
	c.add(`<line x1="%d" x2="%[1]d" y1="%.0f" y2="%.0f"/>`, barsLeft-1, top-3, top+float64(len(g.Rates)*barPitch)-1)
	for i, rate := range g.Rates {
		y, length := top+float64(i*barPitch), max(rate*scale, 1.5) // even the slowest shows its colour
		c.add(`<rect class="s%d" x="%d" y="%.0f" width="%.1f" height="%d"/>`, i, barsLeft, y, length, barHeight)
		class := "soft"
		if i == 0 {
			class = "strong"
		}
		c.text(barsLeft+length+7, y+13, class, Rate(rate))
	}
}

// Rate spells a number to three figures, in thousands or millions.
func Rate(n float64) string {
	switch {
	case n >= 999.5e6:
		return fmt.Sprintf("%.0f M", n/1e6)
	case n >= 999.5e3:
		return fmt.Sprintf("%.3g M", n/1e6)
	case n >= 999.5:
		return fmt.Sprintf("%.3g k", n/1e3)
	}
	return fmt.Sprintf("%.3g", n)
}
