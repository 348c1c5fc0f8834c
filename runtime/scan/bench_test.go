package scan

import (
	"fmt"
	"testing"
)

// benchmark times read on a block of records, in which %[1]d varies.
func benchmark(b *testing.B, record string, read func(data []byte)) {
	const records = 2000
	var data []byte
	for i := range records {
		data = fmt.Appendf(data, record+"\n", i*i*7919%10007)
	}
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		read(data)
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*records), "ns/record")
}

func BenchmarkJSONSkip(b *testing.B) {
	s := JSON{Lines: true}
	benchmark(b, `{"type":"A","ts":"2026-03-01T11:00:00Z","key":%[1]d,"ok":true,"actor":{"name":"user-%[1]d","roles":["staff","buyer"]}}`, func(data []byte) {
		for s.Reset(data, Position{}); s.Record(); {
			s.Skip()
		}
	})
}

func BenchmarkXMLSkip(b *testing.B) {
	var s XML
	benchmark(b, `<A ts="2026-03-01T11:00:00Z"><key>%[1]d</key><actor><name>user-%[1]d</name><role>staff</role></actor></A>`, func(data []byte) {
		for s.Reset(data, Position{}); s.Child(); {
			s.Skip()
		}
	})
}

func BenchmarkCSV(b *testing.B) {
	for name, record := range map[string]string{
		"short":  `A,1773500645,%[1]d,42`,
		"long":   `A,2026-03-01T11:00:00.000Z,info,user-%[1]d,web-1.example.com,/api/orders/%[1]d,true,42.00,Mozilla/5.0 (X11; Linux x86_64)`,
		"quoted": `"A","2026-03-01T11:00:00Z","user-%[1]d","42"`,
	} {
		b.Run(name, func(b *testing.B) {
			var s CSV
			benchmark(b, record, func(data []byte) {
				for s.Reset(data, Position{}); s.Next(); {
				}
			})
		})
	}
}
