package live

import (
	"context"
	"fmt"
)

// Protocol opens the addresses of a scheme. What its functions open closes when ctx ends.
type Protocol struct {
	Source func(ctx context.Context, a *Address, s Settings) (Source, error)
	Sink   func(ctx context.Context, a *Address, s Settings) (Sink, error) // nil if it takes no matches
}

type scheme struct {
	// packageName is the package under host that speaks it. That calls Register if it is linked.
	packageName string
	Protocol
}

var schemes = map[string]*scheme{
	"http": {packageName: "web"}, "https": {packageName: "web"}, "listen": {packageName: "web"},
	"kafka": {packageName: "kafka"}, "kafkas": {packageName: "kafka"},
	"mqtt": {packageName: "mqtt"}, "mqtts": {packageName: "mqtt"},
	"nats": {packageName: "nats"}, "tls": {packageName: "nats"},
}

// Register says how to open the addresses of some schemes.
func Register(p Protocol, names ...string) {
	for _, name := range names {
		schemes[name].Protocol = p
	}
}

// Package names the package under host that serves a.
func (a *Address) Package() string { return schemes[a.Scheme].packageName }

// WantsKeys reports whether an output is an address whose sink takes each match with its key.
func WantsKeys(out string) bool {
	a, err := Parse(out)
	return err == nil && a.isKafka()
}

// Protocol returns the way to open a.
func (a *Address) Protocol() (Protocol, error) {
	p := schemes[a.Scheme].Protocol
	if p.Source == nil {
		return p, fmt.Errorf("this program was built without the network code for %s://", a.Scheme)
	}
	return p, nil
}
