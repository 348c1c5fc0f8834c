package cases

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/cepgen/cepgen/compiler/sigma"
)

// take removes a flag from the arguments, and returns its value.
func (c *testCase) take(flag string) (value string) {
	if i := slices.Index(c.args, flag); i >= 0 {
		value = c.args[i+1]
		c.args = slices.Delete(c.args, i, i+2)
	}
	return value
}

// translateSigma turns a case with --sigma into one that runs the translation.
func (c *testCase) translateSigma(t *testing.T) {
	check := func(err error) {
		if err != nil {
			t.Fatalf("%s: %v", c.name, err)
		}
	}
	var options sigma.Options
	var err error
	if text := c.take("--logsource"); text != "" {
		options.Input, err = sigma.ParseLogSource(text)
		check(err)
	}
	if name := c.take("--map"); name != "" {
		path := filepath.Join(t.TempDir(), name)
		check(os.WriteFile(path, []byte(c.files[name]), 0o644))
		options.Map, err = sigma.ReadMap(path, 0)
		check(err)
	}
	name := c.take("--sigma")
	translation, err := sigma.Translate([]sigma.File{{Name: name, Text: []byte(c.files[name])}}, options)
	if check(err); len(translation.Refused) > 0 {
		t.Fatalf("%s: %v", c.name, translation.Refused)
	}
	c.files[queryFile], c.args = translation.Text, slices.Insert(c.args, 1, queryFile)
}
