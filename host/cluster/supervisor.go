package cluster

// A worker or an agent with no rule files is a *supervisor*: the cepgen command itself, which has the compiler.
// For each namespace it builds what submit offers, does the steps of a change, and runs the program of the
// right version as a child. An agent's child is of the latest version, and a worker's of the oldest that has not ended.

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/cepgen/cepgen/host"
	"github.com/cepgen/cepgen/host/cluster/allow"
)

const (
	everyNamespace = "*"
	discoverEvery  = 2 * time.Second
	// retryAfter is the pause before a version that has failed is tried again.
	retryAfter = 10 * time.Second
	// longestFailure bounds what an answer tells of a failed build.
	longestFailure = 4 << 10
)

type supervisor struct {
	*command
	role    Role
	build   Builder
	given   []string // its flags, each as --NAME=VALUE
	inputs  []string
	allowed *allow.List
	self    string

	mutex    sync.Mutex
	services map[namespace]*service
}

// Supervise runs the rules that are submitted, until ctx ends or an agent's own inputs do. Given holds the flags for a child.
func (f *Flags) Supervise(ctx context.Context, role Role, given, inputs []string, build Builder, stderr io.Writer) (status int, err error) {
	s := &supervisor{command: &command{Flags: f, stderr: stderr}, role: role, build: build, given: given, inputs: inputs, self: workerName(), services: map[namespace]*service{}}
	if s.allowed, err = allow.Parse(f.allow); err != nil {
		return 0, err
	}
	if err := s.checkFlags(); err != nil {
		return 0, err
	}
	if status, err = s.serve(ctx); ctx.Err() != nil && errors.Is(err, context.Cause(ctx)) {
		return host.ExitOK, nil // a signal is how it ends
	}
	return status, err
}

// values returns what a flag was given.
func (s *supervisor) values(name string) (values []string) {
	for _, flag := range s.given {
		if value, found := strings.CutPrefix(flag, "--"+name+"="); found {
			values = append(values, value)
		}
	}
	return values
}

func (s *supervisor) checkFlags() error {
	for _, name := range []string{"param", "set", "timezone"} {
		if s.role == Worker && s.values(name) != nil {
			return fmt.Errorf("--%s is a part of the rules: give it to submit", name)
		}
	}
	if s.namespace != everyNamespace {
		return nil
	}
	for _, name := range []string{"listen", "metrics", "rejects"} {
		if s.values(name) != nil {
			return fmt.Errorf("--%s serves one namespace, so it cannot go with --namespace '*'", name)
		}
	}
	if slices.ContainsFunc(s.ownPaths(), isPipe) {
		return errors.New("a pipe can be read only once, so it cannot go with --namespace '*'")
	}
	return nil
}

func (s *supervisor) serve(ctx context.Context) (int, error) {
	link, err := s.connect(ctx, s.say, true)
	if err != nil {
		return 0, err
	}
	defer link.Conn.Close()
	ctx, stop := context.WithCancel(ctx)
	var serving sync.WaitGroup
	defer serving.Wait()
	defer stop()
	found := make(chan *service, 1)
	serviceOf := func(name namespace) *service {
		s.mutex.Lock()
		v, known := s.services[name]
		if !known {
			v = s.newService(name)
			s.services[name] = v
		}
		s.mutex.Unlock()
		if !known {
			go func() { found <- v }()
		}
		return v
	}
	_, err = link.Conn.Subscribe(namespace(s.namespace).calls(), func(m *nats.Msg) {
		var c call
		if name := strings.Split(m.Subject, ".")[1]; validNamespace.MatchString(name) && decodeRecord(m.Data, &c) == nil {
			_ = m.Respond(encodeRecord(new(serviceOf(namespace(name)).answer(c)))) // the caller asks again
		}
	})
	if err != nil {
		return 0, err
	}
	if s.namespace != everyNamespace {
		s.say("waiting for rules in the namespace %s", s.namespace)
		return serviceOf(namespace(s.namespace)).run(ctx)
	}
	s.say("waiting for rules in every namespace")
	for discover := time.After(0); ; {
		select {
		case v := <-found:
			serving.Go(func() { v.persist(ctx) })
		case <-discover:
			names, err := listNamespaces(ctx, link)
			if err != nil {
				return 0, err
			}
			for _, name := range names {
				serviceOf(name)
			}
			discover = time.After(discoverEvery)
		case <-ctx.Done():
			return 0, context.Cause(ctx)
		}
	}
}
