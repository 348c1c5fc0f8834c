package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/cepgen/cepgen/bench/chart"
	"github.com/cepgen/cepgen/bench/suite"
)

// pass is the input, once through. The processes' times include their start.
type pass struct {
	wall, all, agent, servers, workers, tail time.Duration
	messages                                 uint64
}

func (b *bench) throughput() error {
	if err := b.prepare(b.w1); err != nil {
		return err
	}
	together := []string{"--cluster", fmt.Sprint(workerCount)}
	if err := b.Start(append([]string{"run", b.w1.rules, os.DevNull}, together...)...).Succeed(0); err != nil { // to build it
		return err
	}
	settings := []setting{
		{name: "run, in one process"}, {name: "run --cluster 2", flags: together},
		oneServer, {"1 server, --sync", 1, 8, []string{"--sync"}}, threeServers, {"3 servers, 128 partitions", 3, 128, nil},
	}
	passes := make([][]pass, len(settings))
	for range *rounds { // in turn, so that a change in the machine's load touches them all
		for i, s := range settings {
			p, err := b.timePass(s)
			if err != nil {
				return fmt.Errorf("%s: %w", s.name, err)
			}
			passes[i] = append(passes[i], p)
		}
	}
	title := fmt.Sprintf("W1 from a file of %d JSON lines to its %d matches, with processor time in ns an event", *eventCount, strings.Count(b.w1.want, "\n"))
	t := suite.NewTable(title, "setting", "events/s", "in all", "agent", "servers", fmt.Sprint(workerCount, " workers"), "tail", "messages from the agent")
	each := func(d time.Duration) float64 { return float64(d) / float64(*eventCount) }
	for i, s := range settings {
		slices.SortFunc(passes[i], func(a, b pass) int { return cmp.Compare(a.wall, b.wall) })
		p := passes[i][len(passes[i])/2]
		if rate := chart.Rate(1e9 / each(p.wall)); s.servers == 0 {
			t.Row(s.name, rate, each(p.all), "", "", "", "", "")
		} else {
			t.Row(s.name, rate, each(p.all), each(p.agent), each(p.servers), each(p.workers), each(p.tail), p.messages)
		}
	}
	t.Print()
	return nil
}

func (b *bench) timePass(s setting) (p pass, err error) {
	if s.servers == 0 {
		start := time.Now()
		whole := b.Start(append([]string{"run", b.w1.rules, b.input}, s.flags...)...)
		ended, err := agree(whole, whole, b.w1.want)
		if err != nil {
			return p, err
		}
		return pass{wall: ended.Sub(start), all: whole.CPU()}, nil
	}
	d, err := b.deploy(b.w1, s)
	if err != nil {
		return p, err
	}
	tail, start := d.Start("tail", "--until-drained"), time.Now()
	reader := d.Start(agent(b.input, "--drain")...)
	ended, err := agree(reader, tail, b.w1.want)
	if err == nil {
		p.messages, err = d.messages()
	}
	if p.servers, p.workers = d.close(); err == nil {
		p.wall, p.agent, p.tail = ended.Sub(start), reader.CPU(), tail.CPU()
		p.all = p.agent + p.servers + p.workers + p.tail
	}
	return p, err
}
