package scan

import "testing"

func TestSettingsReadAsValuesDoAndDoNotAllocate(t *testing.T) {
	for _, text := range []string{
		"", "-", "AWS Internal", "12", " 1,5 ", "1,234", "0x1f", "1.5", "1e3", "99999999999999999999", "10.0.0.1", " ::1", "::ffff:10.0.0.1",
		"1:2:3:4:5:6:7:8", "00:1a:2b:3c:4d:5e", "a.b.c.d", "2026-03-01T12:00:00Z", "2026-13-01", "Mar 1 09:00:00", "20260301",
	} {
		b := []byte(text)
		var v Values
		s := v.Settings()
		agree(t, b, v.Int, s.Int)
		agree(t, b, v.Float, s.Float)
		agree(t, b, v.IP, s.IP)
		agree(t, b, v.Time, s.Time)
	}
}

func agree[T comparable](t *testing.T, b []byte, field func([]byte) (T, error), quiet func([]byte) (T, bool)) {
	want, err := field(b)
	if got, ok := quiet(b); ok != (err == nil) || ok && got != want {
		t.Errorf("%q as %T: got %v, %v; want %v, %v", b, want, got, ok, want, err)
	}
	if n := testing.AllocsPerRun(3, func() { quiet(b) }); n > 0 {
		t.Errorf("reading %q as %T takes %v allocations", b, want, n)
	}
}
