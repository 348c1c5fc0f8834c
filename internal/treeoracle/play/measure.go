package play

import (
	"fmt"
	"log"
	"os"
	"runtime"
	"strconv"
	"time"

	"github.com/cepgen/cepgen/runtime/decode"
	"github.com/cepgen/cepgen/runtime/scan"
)

// Measure decodes the file that the first argument names, in the format that the second numbers, as
// often as the third says. It prints the events, nanoseconds and allocations of one round.
func Measure(program NewProgram) {
	data, err := os.ReadFile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	format, _ := strconv.Atoi(os.Args[2])
	rounds, _ := strconv.Atoi(os.Args[3])
	events := 0
	p := program(func(any) error {
		events++
		return nil
	})
	p.Decoder.Configure(scan.Config{Format: scan.Format(format)})
	var batch decode.Batch
	round := func() {
		events = 0
		batch.Reset()
		if err := p.Decoder.Decode(data, scan.Position{}, &batch); err != nil {
			log.Fatal(err)
		}
		for i := range batch.Entries {
			if e := &batch.Entries[i]; e.Type == decode.Rejected {
				log.Fatal(batch.Cause(e))
			} else {
				_ = p.Push(&batch, e) // take never fails
			}
		}
	}
	round() // the buffers grow
	round()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	start := time.Now()
	for range rounds {
		round()
	}
	elapsed := time.Since(start)
	runtime.ReadMemStats(&after)
	fmt.Println(events, elapsed.Nanoseconds()/int64(rounds), (after.Mallocs-before.Mallocs)/uint64(rounds))
}
