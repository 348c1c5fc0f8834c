package main

import (
	"errors"
	"fmt"
	"strconv"
	"testing"

	"github.com/cepgen/cepgen/runtime"
)

func main() {
	var sites []string
	m := NewMatcher(Handlers{Alerts: func(a *AlertsMatch) { sites = append(sites, a.Clone().Site.Value) }}, Options{})
	// One buffer serves every push, so a string that was kept without a copy would change.
	var buffer []byte
	now := 0
	push := func(site string, value int) error {
		if now++; now%2 == 0 {
			buffer = append(append(buffer[:0], `{"type":"reading","site":"`...), site...)
			buffer = strconv.AppendInt(append(buffer, `","value":`...), int64(value), 10)
			buffer = strconv.AppendInt(append(buffer, `,"ts":`...), int64(now), 10)
			buffer = append(buffer, '}')
			return m.PushJSON(buffer)
		}
		buffer = strconv.AppendInt(append(buffer[:0], `<reading ts="`...), int64(now), 10)
		buffer = append(append(buffer, `"><site>`...), site...)
		buffer = strconv.AppendInt(append(buffer, "</site><value>"...), int64(value), 10)
		buffer = append(buffer, "</value></reading>"...)
		return m.PushXMLFrom("readings", buffer)
	}
	var err error
	for _, value := range []int{11, 12, 13} {
		err = errors.Join(err, push("dock", value), push("yard", value%13), push("gate", value))
	}
	fmt.Println(sites, err)
	fmt.Println("late:", errors.Is(m.PushJSON([]byte(`{"type":"reading","ts":1}`)), runtime.ErrLate))

	sites = make([]string, 0, 10_000)
	round := func() { _, _, _ = push("dock", 20), push("yard", 5), push("gate", 20) }
	for range 200 {
		round()
	}
	fmt.Println("allocations:", testing.AllocsPerRun(200, round))
}
