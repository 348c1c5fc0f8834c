package input_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/cepgen/cepgen/host/input"
	"github.com/cepgen/cepgen/runtime/scan"
)

// countRecords reads all of an input, and counts its rows or documents.
func countRecords(in *input.Input) (n int, err error) {
	switch in.Config.Format {
	case scan.FormatCSV:
		s := scan.CSV{Dialect: in.Config.Dialect}
		for s.ResetReader(in, in.Start); s.Next() && s.Err() == nil; n++ {
		}
		return n, s.Err()
	case scan.FormatXML:
		s := scan.XML{Decoded: true}
		for s.ResetReader(in, in.Start); s.Child(); n++ {
			s.Skip()
		}
		return n, s.Err()
	}
	s := scan.JSON{Lines: in.Config.Format == scan.FormatJSONLines}
	for s.ResetReader(in, in.Start); s.Err() == nil && s.Record(); n++ {
		s.Skip()
	}
	return n, s.Err()
}

func TestRealFiles(t *testing.T) {
	dir := os.Getenv("CEPGEN_DATA")
	if dir == "" {
		t.Skip("CEPGEN_DATA does not name the folder of real data")
	}
	for name, want := range map[string]struct {
		format  scan.Format
		records int
	}{
		"stocks.csv":              {scan.FormatCSV, 3634},
		"ambient-temperature.csv": {scan.FormatCSV, 7267},
		"machine-temperature.csv": {scan.FormatCSV, 22695},
		"cloudtrail.jsonl":        {scan.FormatJSONLines, 6},
		"earthquakes.json":        {scan.FormatJSON, 1},
		"windows-security.xml":    {scan.FormatXML, 1},
		"track.gpx":               {scan.FormatXML, 1},
		"alert-canada.cap":        {scan.FormatXML, 1},
		"alert-latin1.cap":        {scan.FormatXML, 1},
	} {
		in, err := input.Open(filepath.Join(dir, name), input.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if n, err := countRecords(in); err != nil || in.Config.Format != want.format || n != want.records || len(in.Notes()) > 0 {
			t.Errorf("%s: got %d records of %v, %v, with the notes %q", name, n, in.Config.Format, err, in.Notes())
		}
		in.Close()
	}
}
