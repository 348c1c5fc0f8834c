// Meter runs a command, with all its output on standard error, and prints its cost as JSON.
//
// It is a program of its own because Linux starts a child's peak memory at its parent's, and the
// benchmarks hold large streams.
package main

import (
	"encoding/json"
	"log"
	"os"
	"os/exec"

	"github.com/cepgen/cepgen/bench/cost"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("usage: meter command [argument ...]")
	}
	cmd := exec.Command(os.Args[1], os.Args[2:]...)
	cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
	if err := cmd.Run(); err != nil {
		log.Fatal(err)
	}
	ended := cmd.ProcessState
	c := cost.Cost{CPU: (ended.UserTime() + ended.SystemTime()).Seconds(), Peak: peakBytes(ended) / (1 << 20)}
	if err := json.NewEncoder(os.Stdout).Encode(c); err != nil {
		log.Fatal(err)
	}
}
