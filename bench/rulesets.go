package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"text/template"
	"time"

	"github.com/cepgen/cepgen/bench/cost"
	"github.com/cepgen/cepgen/bench/rulesets"
	"github.com/cepgen/cepgen/bench/suite"
	"github.com/cepgen/cepgen/internal/gentest"
)

const generator = "cepgen.exe"

// buildRuleSets builds each as a user would, and notes the cost for its section. It returns the
// packages of those that can be fed.
func buildRuleSets(m gentest.Module, names []string) (feeds []string, err error) {
	if len(names) == 0 {
		return nil, nil
	}
	for file, pkg := range map[string]string{generator: "cmd/cepgen", cost.Meter: "bench/meter"} {
		if _, err := m.Go("build", "-o", file, "github.com/cepgen/cepgen/"+pkg); err != nil {
			return nil, err
		}
	}
	for _, name := range names {
		set, _ := rulesets.Find(name)
		if err := buildRuleSet(m, name, set); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if set.Input == rulesets.None {
			continue
		}
		if err := writeFeed(m, name, set.Input); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		feeds = append(feeds, name)
	}
	return feeds, nil
}

// buildRuleSet keeps the matcher in a package of its own, so that nothing else is timed with it.
func buildRuleSet(m gentest.Module, name string, set rulesets.Set) error {
	text, err := set.Text()
	if err != nil {
		return err
	}
	pkg := "./" + name + "/matcher"
	source, code := pkg+"/rules.ceq", pkg+"/rules_ceq.go"
	// Go's cache must not know the package, even in a folder that was kept.
	novelty := fmt.Appendf(nil, "package matcher\n\nconst _ = %d\n", time.Now().UnixNano())
	if err := errors.Join(m.Write(source, []byte(text)), m.Write(pkg+"/novelty.go", novelty)); err != nil {
		return err
	}
	var b cost.Build
	if b.Generate, _, err = cost.Of(m.Dir, "./"+generator, "build", source, "-o", code, "--package", "matcher"); err != nil {
		return err
	}
	libraries, err := m.Go("list", "-f", `{{join .Imports " "}}`, pkg)
	if err != nil {
		return err
	}
	if _, err := m.Go(append([]string{"build"}, strings.Fields(libraries)...)...); err != nil {
		return err
	}
	if b.Compile, _, err = cost.Of(m.Dir, "go", "build", pkg); err != nil {
		return err
	}
	info, err := os.Stat(filepath.Join(m.Dir, code))
	if err != nil {
		return err
	}
	b.KiB = int(info.Size() / 1024)
	report, err := json.Marshal(b)
	return errors.Join(err, m.Write(cost.BuildFile(name), report))
}

// writeFeed writes a set's Start, and for one that reads records a program that does nothing else.
func writeFeed(m gentest.Module, name string, input rulesets.Input) error {
	data := struct {
		Package string
		Keyed   bool
	}{name, input == rulesets.Keyed}
	feed, err := render(ruleSetTemplate, data)
	if err := errors.Join(err, m.Write(name+"/feed.go", feed)); err != nil || data.Keyed {
		return err
	}
	program, err := render(readerTemplate, data)
	if err := errors.Join(err, m.Write(name+"/reader/main.go", program)); err != nil {
		return err
	}
	_, err = m.Go("build", "-o", suite.Reader(name), "./"+name+"/reader")
	return err
}

var ruleSetTemplate = template.Must(template.New("").Parse(`package {{.Package}}

import (
	"github.com/cepgen/cepgen/bench/handlers"
	"github.com/cepgen/cepgen/bench/suite"
	"` + gentest.ModulePath + `/{{.Package}}/matcher"
)

func Start(sink *suite.Sink) suite.Engine {
	m := matcher.NewMatcher(handlers.All[matcher.Handlers](sink.Report()), suite.Options)
	{{- if .Keyed}}
	return suite.Engine{Stats: m.Stats, Feed: func(s suite.Stream) (err error) {
		for i := 0; i < len(s.Events) && err == nil; i++ {
			switch e := &s.Events[i]; e.Kind {
			case 0:
				err = m.PushA(&matcher.A{Ts: e.Ts, Key: e.Key, Value: e.Value})
			case 1:
				err = m.PushB(&matcher.B{Ts: e.Ts, Key: e.Key, Value: e.Value})
			case 2:
				err = m.PushC(&matcher.C{Ts: e.Ts, Key: e.Key, Value: e.Value})
			case 3:
				err = m.PushD(&matcher.D{Ts: e.Ts, Key: e.Key, Value: e.Value})
			}
		}
		return err
	}}
	{{- else}}
	return suite.Engine{Stats: m.Stats, ReadJSON: m.ReadJSON, Records: suite.RecordsOf(m.PushP)}
	{{- end}}
}
`))

// readerTemplate is a program that counts the matches in a file of JSON lines.
var readerTemplate = template.Must(template.New("").Parse(`package main

import (
	"fmt"
	"log"
	"os"

	"github.com/cepgen/cepgen/bench/handlers"
	"` + gentest.ModulePath + `/{{.Package}}/matcher"
)

func main() {
	matches := 0
	m := matcher.NewMatcher(handlers.All[matcher.Handlers](func(int, int64, int64) { matches++ }), matcher.Options{})
	file, err := os.Open(os.Args[1])
	if err == nil {
		err = m.ReadJSON(file)
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(matches)
}
`))
