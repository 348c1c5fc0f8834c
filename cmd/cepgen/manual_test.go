package main

import (
	"regexp"
	"testing"

	"github.com/spf13/pflag"
)

// A command's flags stand in cli.md, or on the page that its row there links to.
func TestTheManualNamesEveryCommandAndFlag(t *testing.T) {
	docs := folder{t, "../../docs"}
	reference := docs.read("cli.md")
	for _, cmd := range newRootCommand().Commands() {
		row := regexp.MustCompile("(?m)^\\| .*`" + cmd.CommandPath() + "[ `].*").FindString(reference)
		if row == "" {
			t.Errorf("cli.md lacks %s", cmd.CommandPath())
		}
		pages := reference
		if link := regexp.MustCompile(`\]\((\w+\.md)`).FindStringSubmatch(row); link != nil {
			pages += docs.read(link[1])
		}
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			long := regexp.MustCompile("--" + flag.Name + `[^\w-]`).MatchString(pages)
			short := flag.Shorthand != "" && regexp.MustCompile("[ `]-"+flag.Shorthand+`\b`).MatchString(pages)
			if !flag.Hidden && !long && !short {
				t.Errorf("the manual lacks %s --%s", cmd.CommandPath(), flag.Name)
			}
		})
	}
}
