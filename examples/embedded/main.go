// Embedded shows a matcher inside a Go program. After a change to rules.ceq, run go generate.
package main

import (
	"fmt"
	"log"
	"time"
)

//go:generate go tool cepgen-build rules.ceq

func main() {
	m := NewMatcher(Handlers{
		Silent: func(s *SilentMatch) {
			fmt.Printf("%s has been silent since %s\n", s.Sensor, s.Start.UTC().Format(time.TimeOnly))
		},
	}, Options{})

	noon := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	for _, beat := range []Heartbeat{
		{Ts: noon, Sensor: "boiler"},
		{Ts: noon.Add(10 * time.Second), Sensor: "pump"},
		{Ts: noon.Add(50 * time.Second), Sensor: "boiler"},
	} {
		if err := m.PushHeartbeat(&beat); err != nil {
			log.Fatal(err)
		}
	}

	// Time passes with no event. A service would call AdvanceTo from a ticker.
	if err := m.AdvanceTo(noon.Add(90 * time.Second)); err != nil {
		log.Fatal(err)
	}
}
