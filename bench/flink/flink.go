// Package flink runs the workloads in Apache Flink's CEP library. Peer.java says how.
//
// It needs 6 GiB, a JDK of version 17 or later, and the jars of Flink 2: those in a release's lib
// folder, or in pyflink/lib of conda-forge's package apache-flink-libraries.
package flink

import (
	"bytes"
	_ "embed"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/cepgen/cepgen/bench/floor"
)

//go:embed Peer.java
var source []byte

// Installation is a Flink that can be run.
type Installation struct {
	Version   string
	classPath string
}

// Find looks for Flink under home, and for a JDK. Its error says what is missing.
func Find(home string) (*Installation, error) {
	if home == "" {
		return nil, errors.New("neither -flink nor FLINK_HOME names a folder with Flink's jars")
	}
	for _, program := range []string{"java", "javac"} {
		if _, err := exec.LookPath(program); err != nil {
			return nil, fmt.Errorf("it needs a JDK, and %s is not on the PATH", program)
		}
	}
	for _, lib := range []string{"lib", "pyflink/lib", "."} {
		dir := filepath.Join(home, lib)
		if cep, dist := findJar(dir, "flink-cep-"), findJar(dir, "flink-dist-"); cep != "" && dist != "" {
			version := strings.TrimSuffix(strings.TrimPrefix(cep, "flink-cep-"), ".jar")
			return &Installation{version, filepath.Join(dir, cep) + string(os.PathListSeparator) + filepath.Join(dir, dist)}, nil
		}
	}
	return nil, fmt.Errorf("there are no flink-cep and flink-dist jars in %s, or in its lib or pyflink/lib", home)
}

func findJar(dir, prefix string) string {
	entries, _ := os.ReadDir(dir) // a folder that is not there has no jars
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, prefix) && strings.HasSuffix(name, ".jar") {
			return name
		}
	}
	return ""
}

// Lap is one pass over the events.
type Lap struct {
	Events  int // fewer than all, if a flood was cut short
	Matches int
	Digest  int64
	Time    float64 // nanoseconds an event
}

// jvmFlags ask for the collector that is fastest on one core, and a heap that never has to grow.
// W4 keeps over 1 GB alive, and needs room for several times as much garbage.
var jvmFlags = []string{"-XX:ActiveProcessorCount=1", "-XX:+UseSerialGC", "-Xms6g", "-Xmx6g", "-XX:+AlwaysPreTouch"}

// Run times one of w1 to w4 in one JVM, up to rounds times. It starts no round after patience.
func (in *Installation) Run(workload string, events []floor.Event, rounds int, patience time.Duration) ([]Lap, error) {
	dir, err := os.MkdirTemp("", "cepgen-flink")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	program, input := filepath.Join(dir, "Peer.java"), filepath.Join(dir, "events")
	if err := errors.Join(os.WriteFile(program, source, 0o600), os.WriteFile(input, pack(events), 0o600)); err != nil {
		return nil, err
	}
	cmd := exec.Command("java", jvmFlags...)
	cmd.Args = append(cmd.Args, "-cp", in.classPath, program, workload, input, fmt.Sprint(rounds), fmt.Sprint(patience.Milliseconds()))
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("java: %w\n%s%s", err, output, &stderr)
	}
	return parseLaps(string(output))
}

// Expresses reports whether Flink's patterns can say what a query of floods.ceq does. They have no AND
// and no leading NOT, and a loop that times out is no match.
func Expresses(flood string) bool {
	return slices.Contains([]string{"Total", "Distinct", "Probes", "Rise", "Chain", "Every"}, flood)
}

// Flood pushes events until they or patience end, and times the last quarter of those that it pushed.
func (in *Installation) Flood(name string, events []floor.Event, patience time.Duration) (Lap, error) {
	laps, err := in.Run(name, events, 1, patience)
	if err != nil {
		return Lap{}, err
	}
	return laps[0], nil
}

func pack(events []floor.Event) (data []byte) {
	for _, e := range events {
		for _, n := range [...]int64{e.Ts, e.Key, e.Value} {
			data = binary.BigEndian.AppendUint64(data, uint64(n))
		}
		data = append(data, e.Kind)
	}
	return data
}

func parseLaps(output string) (laps []Lap, err error) {
	for line := range strings.SplitSeq(strings.TrimSpace(output), "\n") {
		var lap Lap
		if _, err := fmt.Sscan(line, &lap.Events, &lap.Matches, &lap.Digest, &lap.Time); err != nil {
			return nil, fmt.Errorf("java printed %q: %w", line, err)
		}
		laps = append(laps, lap)
	}
	return laps, nil
}
