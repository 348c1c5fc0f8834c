//go:build long

package main

import (
	"bytes"
	"compress/gzip"
	"testing"
	"time"

	"github.com/cepgen/cepgen/internal/evtxtest"
)

func TestWindowsEventLogs(t *testing.T) {
	t.Parallel()
	logon := func(ticks int64, user string) evtxtest.XML {
		return evtxtest.Logon(4625, time.Unix(1772355600, 100*ticks), user)
	}
	old := evtxtest.NewChunk(1, logon(1, "ann"), logon(3, "bob"))
	wrapped := evtxtest.File(2, evtxtest.NewChunk(3, logon(4, "cy")), old)
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	w.Write(evtxtest.File(1, evtxtest.NewChunk(1, logon(2, "zed"))))
	w.Close()
	f := newFolder(t, "rules.ceq", "EVENT Logon { ts time = Event/System/TimeCreated/`#attributes`/SystemTime, user string = Event/EventData/User }\n"+
		"QUERY Q PATTERN Logon l RETURN l.user",
		"Security.evtx", string(wrapped), "logs/archive", packed.String(),
		"cut.evtx", string(wrapped[:evtxtest.HeaderSize+evtxtest.ChunkSize+old.Offsets[1]+40]))
	const ann, bob, cy, zed = `Q {"user":"ann"}`, `Q {"user":"bob"}`, `Q {"user":"cy"}`, `Q {"user":"zed"}`
	f.cepgen("run", "rules.ceq", "Security.evtx", "logs", "--state", "state").exits(0).matches(ann, zed, bob, cy)
	f.cepgen("run", "rules.ceq", "Security.evtx", "logs", "--state", "state").exits(0).matches()
	f.cepgen("run", "rules.ceq", "cut.evtx").exits(1, `cut.evtx:2: the event log is damaged at byte \d+: the file ends`, "1 bad").matches(ann, cy)
	f.cepgen("run", "rules.ceq", "--follow", "Security.evtx").exits(2, "cannot be followed")
	f.cepgen("init", "Security.evtx").exits(0).mentions("Event/EventData/User")
}
