package cookbook

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestManualShowsEachRuleAsItIs(t *testing.T) {
	read := func(path string) string {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return strings.ReplaceAll(string(text), "\r\n", "\n")
	}
	manual := read("../../docs/cookbook.md")
	paths, _ := filepath.Glob("*/rules.ceq")
	for _, path := range paths {
		if !strings.Contains(manual, "```sql\n"+read(path)+"```\n") {
			t.Errorf("docs/cookbook.md does not show %s as it is", path)
		}
	}
	if shown := strings.Count(manual, "```sql\n"); shown != len(paths) || shown == 0 {
		t.Errorf("docs/cookbook.md shows %d rules, and there are %d", shown, len(paths))
	}
}
