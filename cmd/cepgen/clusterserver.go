package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/cepgen/cepgen/host/cluster/server"
	"github.com/cepgen/cepgen/host/live"
	"github.com/cepgen/cepgen/host/secure"
)

type serverFlags struct {
	server.Options
	security live.Security
}

func newServerCommand() *cobra.Command {
	var f serverFlags
	cmd := &cobra.Command{
		Use:   "server --store FOLDER",
		Short: "Run a NATS JetStream server for a cluster",
		Long: `Server runs a NATS server with JetStream, which holds a cluster's events, state and matches.
Three that name each other with --peers outlast the loss of one. It needs no query file.`,
		Example: `  cepgen server --store data
  cepgen server --store data --listen 0.0.0.0:4222 --token-file token --tls-cert cert.pem --tls-key key.pem
  cepgen server --store a --listen :4222 --cluster-listen :6222 --peers :6222,:6223,:6224`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              f.serve,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.Store, "store", "", "keep the streams in `FOLDER`")
	flags.StringVar(&f.Listen, "listen", "127.0.0.1:4222", "take clients on `[HOST:]PORT`; the host is loopback unless given")
	flags.BoolVar(&f.Sync, "sync", false, "write each message through to the disk before it is acknowledged")
	flags.StringVar(&f.ClusterListen, "cluster-listen", "", "take other servers on `[HOST:]PORT`")
	flags.StringSliceVar(&f.Peers, "peers", nil, "the `ADDRESSES` at which all the servers take each other")
	flags.StringVar(&f.security.TokenFile, "token-file", "", "ask clients and peers for the token in `FILE`; "+live.TokenVariable+" can hold it instead")
	flags.StringVar(&f.security.Cert, "tls-cert", "", "insist on TLS, with the certificate in the PEM `FILE`")
	flags.StringVar(&f.security.Key, "tls-key", "", "the PEM `FILE` with the key of --tls-cert")
	flags.StringVar(&f.security.CA, "tls-ca", "", "also trust peers with the certificates in the PEM `FILE`")
	return cmd
}

func (f *serverFlags) serve(cmd *cobra.Command, _ []string) (err error) {
	switch {
	case f.Store == "":
		return usageError(cmd, errors.New("name a folder for the streams with --store"))
	case f.security.Cert == "" && f.security != (live.Security{TokenFile: f.security.TokenFile}):
		return usageError(cmd, errors.New("--tls-key and --tls-ca need --tls-cert"))
	case f.security.Cert != "":
		if f.TLS, err = secure.Client(f.security); err != nil { // it is a client of its peers too
			return err
		}
	}
	if f.Token, err = secure.Token(f.security); err != nil {
		return err
	}
	f.Say = func(format string, args ...any) { fmt.Fprintf(cmd.ErrOrStderr(), "cepgen: "+format+"\n", args...) }
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	s, err := server.Start(f.Options)
	if err != nil {
		return err
	}
	defer s.Stop()
	f.Say("listening on %s", s.URL())
	defer stop() // so that a second signal ends a slow shutdown
	return s.Wait(ctx)
}
