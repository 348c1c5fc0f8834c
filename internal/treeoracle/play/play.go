// Package play runs generated decoders, and describes each event in one line.
package play

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
	"testing/iotest"

	"github.com/cepgen/cepgen/runtime/decode"
	"github.com/cepgen/cepgen/runtime/scan"
)

// Program is a decoder, and the pushEntry of its matcher.
type Program struct {
	Decoder *decode.Decoder
	Push    func(*decode.Batch, *decode.Entry) error
}

// NewProgram makes a program whose matcher hands each event's struct to take.
type NewProgram func(take func(event any) error) Program

// Case is an input for the program with that index.
type Case struct {
	Program int
	Format  scan.Format
	Input   string
	Header  []string // of CSV
	Causes  bool     // as for a Player
	Fresh   bool     // its decoder has seen no other input
}

// Player decodes one input after another with the same decoder.
type Player struct {
	Program
	// Causes makes the line of a bad record say where and why.
	Causes bool
	batch  decode.Batch
	event  any
}

// NewPlayer returns a player for a program.
func NewPlayer(program NewProgram) *Player {
	p := &Player{}
	p.Program = program(func(event any) error {
		p.event = event
		return nil
	})
	return p
}

// Play decodes an input whole, and then a byte at a time. If they differ, a last line says so.
func (p *Player) Play(c scan.Config, input string) []string {
	p.Decoder.Configure(c)
	p.Decoder.Decode([]byte(input), scan.Position{}, &p.batch)
	whole := p.drain()

	var streamed []string
	p.Decoder.Configure(c)
	err := p.Decoder.Stream(iotest.OneByteReader(strings.NewReader(input)), scan.Position{}, &p.batch, func(b *decode.Batch) (*decode.Batch, error) {
		streamed = append(streamed, p.drain()...)
		return b, nil
	})
	if err != nil || !slices.Equal(whole, streamed) {
		return append(whole, fmt.Sprintf("but a stream gave %q and %v", streamed, err))
	}
	return whole
}

func (p *Player) drain() (lines []string) {
	for i := range p.batch.Entries {
		switch e := &p.batch.Entries[i]; {
		case e.Type != decode.Rejected:
			_ = p.Push(&p.batch, e) // take never fails
			lines = append(lines, Line(int(e.Type), values(p.event)))
		case p.Causes:
			lines = append(lines, fmt.Sprintf("line %d: %v", e.Line, p.batch.Cause(e)))
		default:
			lines = append(lines, Rejected)
		}
	}
	p.batch.Reset()
	return lines
}

// Main plays the cases in the JSON file that the first argument names, and prints their lines.
func Main(programs ...NewProgram) {
	var cases []Case
	data, err := os.ReadFile(os.Args[1])
	if err == nil {
		err = json.Unmarshal(data, &cases)
	}
	if err != nil {
		log.Fatal(err)
	}
	players := make([]*Player, len(programs))
	for i, program := range programs {
		players[i] = NewPlayer(program)
	}
	var lines [][]string
	for _, c := range cases {
		player := players[c.Program]
		if c.Fresh {
			player = NewPlayer(programs[c.Program])
		}
		player.Causes = c.Causes
		lines = append(lines, player.Play(scan.Config{Format: c.Format, Dialect: scan.Dialect{Delimiter: ',', Header: c.Header}}, c.Input))
	}
	if err := json.NewEncoder(os.Stdout).Encode(lines); err != nil {
		log.Fatal(err)
	}
}
