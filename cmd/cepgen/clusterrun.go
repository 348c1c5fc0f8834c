package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/cepgen/cepgen/host/cluster"
	"github.com/cepgen/cepgen/host/cluster/server"
	"github.com/cepgen/cepgen/internal/command"
)

// runCluster is run --cluster: a server in this process, and every other role in the program at path.
func runCluster(cmd *cobra.Command, path string, flags, inputs []string) error {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer signal.Stop(signals)
	store, err := os.MkdirTemp("", "cepgen-cluster-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(store)
	token := rand.Text() // other users of the machine can reach the port
	s, err := server.Start(server.Options{Listen: "0", Store: store, Token: token, Say: func(string, ...any) {}})
	if err != nil {
		return fmt.Errorf("starting the embedded server: %w", err)
	}
	defer s.Stop()

	program := exec.Command(path, roleArguments(cluster.Together, flags, inputs)...)
	program.Stdin, program.Stdout, program.Stderr = os.Stdin, os.Stdout, os.Stderr
	program.Env = append(os.Environ(), cluster.AddressVariable+"="+strings.Replace(s.URL(), "://", "://"+token+"@", 1))
	if err := program.Start(); err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- program.Wait() }()
	for next := os.Signal(cluster.StopSignal); ; next = os.Kill {
		select {
		case <-signals:
			_ = program.Process.Signal(next) // it may have ended
		case err := <-ended:
			if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
				return command.Status(exit.ExitCode())
			}
			return err
		}
	}
}
