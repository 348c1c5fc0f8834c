// Service matches protobuf events on all cores, behind a small HTTP interface, and prints its alerts as JSON lines.
// It has a block list that can change, and metrics. Its open runs outlast a restart.
//
//	POST   /events               pb.Event messages, each after its length, as protodelim writes them
//	PUT    /blocked              cards, one a line
//	GET    /customers/{id}/runs
//	DELETE /customers/{id}
//	GET    /metrics
//
// It checks no credentials, so it listens on loopback unless told otherwise.
package main

import (
	"context"
	"flag"
	"log"
	"net"
	"os"
	"os/signal"
	"syscall"
)

//go:generate go tool cepgen-build rules.ceq

func main() {
	address := flag.String("listen", "127.0.0.1:8080", "the `address` to listen on")
	folder := flag.String("state", "state", "the `folder` for the snapshot and the block list")
	shards := flag.Int("shards", 0, "how many; 0 is one for each core")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	listener, err := net.Listen("tcp", *address)
	if err == nil {
		err = serve(ctx, listener, *folder, *shards, os.Stdout)
	}
	if err != nil {
		log.Fatal(err)
	}
}
