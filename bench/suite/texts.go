package suite

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/cepgen/cepgen/runtime/scan"
)

// text is a way to write the stream down.
type text struct {
	matcher string
	format  scan.Format
	header  string
	// record takes an event's kind, its time as a number and as text, its key as a number and as
	// text, and its value.
	record string
	// target makes a struct of the fields that the matcher reads, for encoding/json to fill.
	target func() any
	// parse converts the cells that the matcher reads, as a user of encoding/csv would.
	parse func(row []string) error
}

type flatRecord[Time, Key, Value any] struct {
	Type  string `json:"type"`
	Ts    Time   `json:"ts"`
	Key   Key    `json:"key"`
	Value Value  `json:"value"`
}

type nestedRecord struct {
	Type string `json:"type"`
	Head struct {
		Kind string    `json:"kind"`
		Ts   time.Time `json:"ts"`
	} `json:"head"`
	Actor struct {
		Name string `json:"name"`
	} `json:"actor"`
	Detail struct {
		Value float64 `json:"value"`
	} `json:"detail"`
}

var texts = []text{
	{"w1", scan.FormatJSONLines, "", `{"type":"%[1]c","ts":%[2]d,"key":%[4]d,"value":%[6]d}`,
		func() any { return new(flatRecord[int64, int64, int64]) }, nil},
	{"logs", scan.FormatJSONLines, "", `{"type":"%[1]c","ts":"%[3]s","level":"info","key":"%[5]s","host":"web-%[6]d.example.com",` +
		`"path":"/api/orders/%[4]d","ok":true,"value":%[6]d.00,"agent":"Mozilla/5.0 (X11; Linux x86_64)"}`,
		func() any { return new(flatRecord[time.Time, string, float64]) }, nil},

	{"w1", scan.FormatXML, "", `<%[1]c><ts>%[2]d</ts><key>%[4]d</key><value>%[6]d</value></%[1]c>`, nil, nil},
	{"logs", scan.FormatXML, "", `<%[1]c ts="%[3]s" level="info"><key>%[5]s</key><host>web-%[6]d.example.com</host>` +
		`<path>/api/orders/%[4]d</path><ok>true</ok><value>%[6]d.00</value><agent>Mozilla/5.0 (X11; Linux x86_64)</agent></%[1]c>`, nil, nil},

	{"w1", scan.FormatCSV, "type,ts,key,value\n", `%[1]c,%[2]d,%[4]d,%[6]d`, nil, parseNumbers},
	{"logs", scan.FormatCSV, "type,ts,level,key,host,path,ok,value,agent\n",
		`%[1]c,%[3]s,info,%[5]s,web-%[6]d.example.com,/api/orders/%[4]d,true,%[6]d.00,Mozilla/5.0 (X11; Linux x86_64)`, nil, parseLog},
}

var nestedTexts = []text{
	{"nested", scan.FormatJSONLines, "", `{"type":"event","head":{"kind":"%[1]c","ts":"%[3]s","level":"info"},"actor":{"name":"%[5]s","roles":["staff","buyer"]},` +
		`"detail":{"path":"/api/orders/%[4]d","value":%[6]d.00},"origin":{"host":"web-%[6]d.example.com","agent":"Mozilla/5.0 (X11; Linux x86_64)"}}`,
		func() any { return new(nestedRecord) }, nil},
	{"nested", scan.FormatXML, "", `<event><head level="info"><kind>%[1]c</kind><ts>%[3]s</ts></head><actor><name>%[5]s</name><role>staff</role><role>buyer</role></actor>` +
		`<detail><path>/api/orders/%[4]d</path><value>%[6]d.00</value></detail><origin><host>web-%[6]d.example.com</host><agent>Mozilla/5.0 (X11; Linux x86_64)</agent></origin></event>`, nil, nil},
}

// varied puts the event's value into the last name of each nested record, so that there are a hundred
// structures. A decoder's templates then fit few, and fail as late as they can.
func (t text) varied() text {
	t.record = strings.ReplaceAll(t.record, "agent", "agent%[6]d")
	return t
}

func parseNumbers(row []string) error {
	for _, cell := range row[1:] {
		if _, err := strconv.ParseInt(cell, 10, 64); err != nil {
			return err
		}
	}
	return nil
}

func parseLog(row []string) error {
	if _, err := time.Parse(time.RFC3339, row[1]); err != nil {
		return err
	}
	_, err := strconv.ParseFloat(row[7], 64)
	return err
}

// Time is the time of an event of the stream, for the matchers that want a time.Time.
func Time(milliseconds int64) time.Time { return time.UnixMilli(milliseconds).UTC() }

func (t text) write(s Stream) []byte {
	data := []byte(t.header)
	for i, e := range s.Events {
		ts := Time(e.Ts).Format("2006-01-02T15:04:05.000Z")
		data = append(fmt.Appendf(data, t.record, 'A'+e.Kind, e.Ts, ts, e.Key, s.Names[i], e.Value), '\n')
	}
	return data
}
