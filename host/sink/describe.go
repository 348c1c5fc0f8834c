package sink

import (
	"bytes"
	"encoding/json"
	"encoding/xml"

	"github.com/cepgen/cepgen/host/live"
)

// describe makes a match of its line, which is all that a checkpoint or a cluster's journal keeps of it.
// The columns take ten times as long as the rest.
func describe(line []byte, columns bool) live.Match {
	key, line := cutKey(line)
	m := live.Match{Key: key, Text: line}
	if line[0] == '<' {
		readElement(&m)
		return m
	}
	if !columns {
		name, _, _ := bytes.Cut(bytes.TrimPrefix(line, []byte(`{"query":`)), []byte(`,"start":`))
		m.Query = jsonText(name)
		return m
	}
	var parsed struct {
		Query string
		Match map[string]json.RawMessage
	}
	_ = json.Unmarshal(line, &parsed) // this program wrote it
	m.Query = parsed.Query
	for name, value := range parsed.Match {
		m.Columns = append(m.Columns, live.Column{Name: name, Text: jsonText(value)})
	}
	return m
}

// jsonText is a string without its quotes, nothing for null, and any other value as it stands.
func jsonText(value []byte) (text string) {
	if json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return text
}

func readElement(m *live.Match) {
	var tag string
	decoder := xml.NewDecoder(bytes.NewReader(m.Text))
	for item, err := decoder.RawToken(); err == nil; item, err = decoder.RawToken() {
		switch item := item.(type) {
		case xml.StartElement:
			if tag = item.Name.Local; m.Query == "" {
				m.Query = tag
			}
		case xml.CharData:
			m.Columns = append(m.Columns, live.Column{Name: tag, Text: string(item)})
		case xml.EndElement:
			tag = ""
		}
	}
}
