package sample

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
)

// processLines returns real records of new processes, one on each line.
func processLines(tb testing.TB) []byte {
	folder := os.Getenv("CEPGEN_DATA")
	if folder == "" {
		tb.Skip("CEPGEN_DATA does not name the folder that holds sigma/s1.jsonl")
	}
	data, err := os.ReadFile(filepath.Join(folder, "sigma", "s1.jsonl"))
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func TestRealRecordsAgreeWithEncodingJSON(t *testing.T) {
	data := processLines(t)
	standard := json.NewDecoder(bytes.NewReader(data))
	m := &ProcessMatcher{Take: func(event any) error {
		var want struct{ Image, CommandLine, Product, Hashes, ParentCommandLine string }
		err := standard.Decode(&want)
		if e := event.(*ProcessStarted); e.Image.Value != want.Image || e.CommandLine.Value != want.CommandLine ||
			e.Product.Value != want.Product || e.Hashes.Value != want.Hashes || e.ParentCommandLine.Value != want.ParentCommandLine {
			t.Errorf("got %v, want %v", e, want)
		}
		return err
	}}
	if err := m.PushJSON(data); err != nil || standard.More() {
		t.Fatalf("some records gave no event: %v", err)
	}
	m.Take = func(any) error { return nil }
	if allocations := testing.AllocsPerRun(3, func() { _ = m.PushJSON(data) }); allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func BenchmarkRealRecords(b *testing.B) {
	data := processLines(b)
	m := &ProcessMatcher{Take: func(any) error { return nil }}
	eachLine := func(read func([]byte) error) error {
		for line := range bytes.Lines(data) {
			if err := read(line); err != nil {
				return err
			}
		}
		return nil
	}
	var reader bytes.Reader
	for _, way := range []struct {
		name string
		read func() error
	}{
		{"whole", func() error { return m.PushJSON(data) }},
		{"reader", func() error { reader.Reset(data); return m.ReadJSON(&reader) }},
		{"lines", func() error { return eachLine(m.PushJSON) }},
		{"Unmarshal", func() error {
			return eachLine(func(line []byte) error { return json.Unmarshal(line, new(map[string]any)) })
		}},
	} {
		b.Run(way.name, func(b *testing.B) {
			b.ReportAllocs()
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				if err := way.read(); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*bytes.Count(data, []byte("\n"))), "ns/record")
		})
	}
}
