package buildcache

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestAProgramAsksForTheNewestGoOfItsModules(t *testing.T) {
	for users, want := range map[string]string{"": "1.26.0", "go 1.22": "1.26.0", "go 1.26.10": "1.26.10"} {
		dir := t.TempDir()
		modules := Files{"cepgen/go.mod": []byte("module cepgen\ngo 1.26.0\n"), "shop/go.mod": []byte("module shop\n" + users)}
		if err := modules.write(dir); err != nil {
			t.Fatal(err)
		}
		shop := filepath.Join(dir, "shop")
		files, err := join(&home{dir: shop, GOMOD: filepath.Join(shop, "go.mod")}, filepath.Join(dir, "cepgen"), dir)
		if got := string(files["go.mod"]); err != nil || !strings.Contains(got, "go "+want+"\n") {
			t.Errorf("with %q: %v\n%s", users, err, got)
		}
	}
}
