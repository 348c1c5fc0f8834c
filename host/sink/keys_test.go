package sink

import "testing"

func TestALineCarriesItsKey(t *testing.T) {
	const line = `<alert>[1]</alert>` + "\n"
	for prefix, want := range map[string]string{`["a\"]\n"]`: "a\"]\n", `[7]`: "7", `[[1,2]]`: "[1,2]", `[""]`: "", `["a",7]`: `["a",7]`} {
		if m := describe([]byte(prefix+line), false); m.Key == nil || string(m.Key) != want || string(m.Text) != line || m.Query != "alert" {
			t.Errorf("after %s, got the key %q and %+v", prefix, m.Key, m)
		}
		if got := withoutKeys([]byte(prefix + line + line)); string(got) != line+line {
			t.Errorf("without %s, got %q", prefix, got)
		}
	}
}
