package chart

import (
	"encoding/xml"
	"slices"
	"testing"
)

func TestBarsFollowTheirRates(t *testing.T) {
	c := Chart{Title: "a < b", Series: []string{"x", "y"}, Groups: []Group{{Name: "W1", Rates: []float64{20e6, 40e6}}, {Name: "W2", Rates: []float64{10e6, 999_700}}}}
	var svg struct {
		Texts []string `xml:"text"`
		Rects []struct {
			Width  float64 `xml:"width,attr"`
			Height float64 `xml:"height,attr"`
		} `xml:"rect"`
	}
	if err := xml.Unmarshal(c.SVG(), &svg); err != nil {
		t.Fatal(err)
	}
	var bars []float64
	for _, r := range svg.Rects {
		if r.Height == barHeight {
			bars = append(bars, r.Width)
		}
	}
	if want := []float64{longestBar / 2, longestBar, longestBar / 4, longestBar / 40}; !slices.Equal(bars, want) {
		t.Errorf("the bars are %v long, want %v", bars, want)
	}
	for _, want := range []string{"a < b", "20 M", "1 M"} {
		if !slices.Contains(svg.Texts, want) {
			t.Errorf("%q is not among %q", want, svg.Texts)
		}
	}
}
