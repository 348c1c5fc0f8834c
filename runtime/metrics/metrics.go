// Package metrics writes Prometheus's text format.
package metrics

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// ContentType is the media type of a Page.
const ContentType = "text/plain; version=0.0.4; charset=utf-8"

// Page is the answer to one scrape. The zero value is empty.
type Page struct{ text []byte }

// Bytes returns what has been written.
func (p *Page) Bytes() []byte { return p.text }

// Append adds the families of another page.
func (p *Page) Append(text []byte) { p.text = append(p.text, text...) }

// Family is the samples of one name. They must all be added before the next family starts.
type Family struct {
	page *Page
	name string
}

// Counter starts a family whose values only grow.
func (p *Page) Counter(name, help string) Family { return p.family(name, "counter", help) }

// Gauge starts a family whose values go up and down.
func (p *Page) Gauge(name, help string) Family { return p.family(name, "gauge", help) }

func (p *Page) family(name, kind, help string) Family {
	p.text = fmt.Appendf(p.text, "# HELP %s %s\n# TYPE %[1]s %[3]s\n", name, help, kind)
	return Family{p, name}
}

var labelEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// Add writes one sample. The labels are names and values in turn.
func (f Family) Add(value float64, labels ...string) {
	text := append(f.page.text, f.name...)
	separator := "{"
	for ; len(labels) > 1; labels, separator = labels[2:], "," {
		text = fmt.Appendf(text, `%s%s="%s"`, separator, labels[0], labelEscaper.Replace(strings.ToValidUTF8(labels[1], "\uFFFD")))
	}
	if separator == "," {
		text = append(text, '}')
	}
	f.page.text = append(strconv.AppendFloat(append(text, ' '), value, 'f', -1, 64), '\n')
}

// Seconds is a time as a gauge holds it: since 1970, or 0 for never.
func Seconds(t time.Time) float64 {
	if t.IsZero() {
		return 0
	}
	return float64(t.UnixMilli()) / 1e3
}
