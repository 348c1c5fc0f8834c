package main

import (
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/cepgen/cepgen/bench/suite"
)

func (b *bench) bytes() error {
	file, err := os.Stat(b.input)
	if err != nil {
		return err
	}
	all, err := b.countBytes(b.selective, "--filter=false")
	if err != nil {
		return err
	}
	filtered, err := b.countBytes(b.selective)
	if err != nil {
		return err
	}
	title := fmt.Sprintf("Bytes between an agent and its server, both ways, where 1 event in 20 qualifies (%d matches)", strings.Count(b.selective.want, "\n"))
	t := suite.NewTable(title, "what", "bytes", "an event", "of unfiltered")
	row := func(name string, size int64) {
		t.Row(name, size, float64(size)/float64(*eventCount), float64(size)/float64(all))
	}
	row("the input file", file.Size())
	row("sent with --filter=false", all)
	row("sent", filtered)
	t.Print()
	return nil
}

// countBytes puts a proxy in the agent's way, so that the protocol's own bytes count too.
func (b *bench) countBytes(p *program, flags ...string) (int64, error) {
	d, err := b.deploy(p, oneServer)
	if err != nil {
		return 0, err
	}
	defer d.close()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	var count atomic.Int64
	var copies sync.WaitGroup
	copies.Go(func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			server, err := net.Dial("tcp", strings.TrimPrefix(d.servers.URL, "nats://"))
			if err != nil {
				client.Close() // the agent tells of it
				continue
			}
			copies.Go(func() { count.Add(forward(server, client)) })
			copies.Go(func() { count.Add(forward(client, server)) })
		}
	})
	reader := d.Start(agent(append(flags, b.input, "--drain", "--nats", listener.Addr().String())...)...)
	_, err = agree(reader, d.Start("tail", "--until-drained"), p.want)
	listener.Close()
	reader.Kill()
	copies.Wait()
	return count.Load(), err
}

func forward(to, from net.Conn) int64 {
	defer to.Close()
	size, _ := io.Copy(to, from) // it ends when either side closes
	return size
}
