// Package secure turns the flags of live.Security into TLS settings and a token.
package secure

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/cepgen/cepgen/host/live"
)

// Client returns the settings for connecting to a server.
func Client(s live.Security) (*tls.Config, error) {
	config, err := Server(s)
	if err != nil {
		return nil, err
	}
	if config == nil {
		config = new(tls.Config)
	}
	if s.CA == "" {
		return config, nil
	}
	certificates, err := os.ReadFile(s.CA)
	if err != nil {
		return nil, fmt.Errorf("--tls-ca: %w", err)
	}
	if config.RootCAs, err = x509.SystemCertPool(); err != nil {
		config.RootCAs = x509.NewCertPool()
	}
	if !config.RootCAs.AppendCertsFromPEM(certificates) {
		return nil, fmt.Errorf("--tls-ca: %s holds no PEM certificate", s.CA)
	}
	return config, nil
}

// Server returns the settings for a listener, or nil if it is to do without TLS.
func Server(s live.Security) (*tls.Config, error) {
	if s.Cert == "" && s.Key == "" {
		return nil, nil
	}
	if s.Cert == "" {
		return nil, errors.New("--tls-key needs --tls-cert")
	}
	pair, err := tls.LoadX509KeyPair(s.Cert, cmp.Or(s.Key, s.Cert))
	if err != nil {
		return nil, fmt.Errorf("--tls-cert and --tls-key: %w", err)
	}
	return &tls.Config{Certificates: []tls.Certificate{pair}}, nil
}

// Token returns what listeners ask of their clients, or "" for nothing.
func Token(s live.Security) (string, error) {
	if s.TokenFile == "" {
		return strings.TrimSpace(os.Getenv(live.TokenVariable)), nil
	}
	content, err := os.ReadFile(s.TokenFile)
	if err != nil {
		// The path is left out, since it may be the token itself, given by mistake.
		return "", fmt.Errorf("--token-file cannot be read: %w", errors.Unwrap(err))
	}
	token := strings.TrimSpace(string(content))
	if token == "" {
		return "", errors.New("--token-file is empty")
	}
	return token, nil
}

// Judge makes a live.Refusal of err if it is about a server's certificate.
func Judge(err error) error {
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return live.Refuse(err)
	}
	return err
}
