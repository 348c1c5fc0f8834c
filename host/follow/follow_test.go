package follow

import (
	"reflect"
	"testing"
	"time"
)

func TestRotatedNames(t *testing.T) {
	for name, want := range map[string]bool{
		"app.log.1": true, "app.log.12.gz": true, "app.log-20260301": true, "app.log.2026-03-01.zst": true, "app.1.log.gz": true,
		"app-2026-03-01T10-00-00.000.log": true, "app.log-2026030110.backup": true,
		"app.log": false, "app-2.log": false, "app2.log": false, "app.log.state": false, "appxlog.1": false, "myapp.log.1": false,
	} {
		if RotatedNames("app.log").MatchString(name) != want {
			t.Errorf("%s: want %v", name, want)
		}
	}
}

// State files of version 1 hold cursors in this spelling.
func TestACursorKeepsItsSpelling(t *testing.T) {
	const text = "1772359200000000001 4096:00c0ffee 20:00000001 7:ffffffff"
	want := cursor{extent{4096, 0xc0ffee}, time.Unix(1772359200, 1), []extent{{20, 1}, {7, 0xffffffff}}, clues{}}
	if got := parseCursor(text); !reflect.DeepEqual(got, want) || want.String() != text {
		t.Errorf("read %v, and wrote %s", got, want)
	}
}
