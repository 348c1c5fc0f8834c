package gentest

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/cepgen/cepgen/internal/gentest/drive"
	"github.com/cepgen/cepgen/internal/goname"
	"github.com/cepgen/cepgen/internal/script"
)

// Binary is one executable that holds many matchers, each under a prefix of its own.
type Binary struct {
	Module
	// Broken says, by a unit's index, why it could not be generated or compiled.
	Broken map[int]error
}

// Build makes a binary in dir. It is not optimised, which halves the time that this takes.
func Build(dir string, units []Unit) (*Binary, error) {
	m, err := NewModule(dir)
	if err != nil {
		return nil, err
	}
	b := &Binary{m, map[int]error{}}
	for i, u := range units {
		code, err := u.Generate("main", prefix(i))
		if err != nil {
			b.Broken[i] = err
		} else if err := m.Write(unitFile(i), code); err != nil {
			return nil, err
		}
	}
	for {
		if err := b.writeMain(len(units)); err != nil {
			return nil, err
		}
		_, err := m.Go("build", "-gcflags=-N -l -e -dwarf=false", "-ldflags=-s -w", "-o", "matchers.exe", ".")
		if err == nil || !blame(b.Broken, err) {
			return b, err
		}
	}
}

func prefix(unit int) string   { return fmt.Sprintf("U%dX", unit) }
func unitFile(unit int) string { return fmt.Sprintf("unit%d.go", unit) }

// writeMain also empties the files of broken units, so that the others still build.
func (b *Binary) writeMain(units int) error {
	var constructors strings.Builder
	for i := range units {
		name := goname.Names{Prefix: prefix(i)}.Constructor()
		if b.Broken[i] != nil {
			name = "nil"
			if err := b.Write(unitFile(i), []byte("package main\n")); err != nil {
				return err
			}
		}
		constructors.WriteString(name + ", ")
	}
	return b.Write("main.go", fmt.Appendf(nil, "package main\n\nimport %q\n\nfunc main() { drive.Main(%s) }\n", project+"/internal/gentest/drive", &constructors))
}

var complaint = regexp.MustCompile(`unit(\d+)\.go:\d+.*`)

// blame notes the units that a tool complained of, and reports whether any is new.
func blame(faults map[int]error, err error) bool {
	before := len(faults)
	for _, found := range complaint.FindAllStringSubmatch(err.Error(), -1) {
		if i, _ := strconv.Atoi(found[1]); faults[i] == nil {
			faults[i] = fmt.Errorf("the generated code is faulty: %s", found[0])
		}
	}
	return len(faults) > before
}

// Vet runs go vet, and returns its first complaint about each unit.
func (b *Binary) Vet() (map[int]error, error) {
	faults := map[int]error{}
	if _, err := b.Go("vet", "."); err != nil && !blame(faults, err) {
		return nil, err
	}
	return faults, nil
}

// Run plays each job, and returns its lines. Events and fields go by their names in the query file.
// A broken unit, or a crash, gives one line that says so.
func (b *Binary) Run(jobs []drive.Job) ([][]script.Line, error) {
	var results [][]script.Line
	for len(results) < len(jobs) {
		var batch []drive.Job
		for _, job := range jobs[len(results):] {
			if b.fault(job) != nil {
				break
			}
			job.Script = withGoNames(job.Script)
			batch = append(batch, job)
		}
		if len(batch) == 0 {
			results = append(results, []script.Line{{Text: b.fault(jobs[len(results)]).Error()}})
			continue
		}
		done, err := b.execute(batch)
		if err != nil {
			return nil, err
		}
		results = append(results, done...)
	}
	return results, nil
}

func (b *Binary) fault(job drive.Job) error {
	err := b.Broken[job.Matcher]
	for _, unit := range job.Relay {
		err = cmp.Or(err, b.Broken[unit])
	}
	return err
}

// execute stops after a job that crashes the binary.
func (b *Binary) execute(jobs []drive.Job) ([][]script.Line, error) {
	var stdin, stdout, stderr bytes.Buffer
	if err := gob.NewEncoder(&stdin).Encode(jobs); err != nil {
		return nil, err
	}
	cmd := exec.Command(filepath.Join(b.Dir, "matchers.exe"))
	cmd.Stdin, cmd.Stdout, cmd.Stderr = &stdin, &stdout, &stderr
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	ending := cmd.Wait()
	results := make([][]script.Line, len(jobs))
	decoder := gob.NewDecoder(&stdout)
	for i := range results {
		if decoder.Decode(&results[i]) != nil {
			results[i] = []script.Line{{Text: fmt.Sprintf("crash: %v\n%.4000s", ending, &stderr)}}
			return results[:i+1], nil
		}
	}
	return results, ending
}

func withGoNames(s script.Script) script.Script {
	calls := make([]script.Call, len(s.Calls))
	for i, c := range s.Calls {
		calls[i] = script.Call{Method: c.Method, Time: c.Time, JSON: c.JSON, Event: goname.Exported(c.Event), Fields: map[string]string{}}
		for name, text := range c.Fields {
			calls[i].Fields[goname.Exported(name)] = text
		}
	}
	s.Calls = calls
	return s
}
