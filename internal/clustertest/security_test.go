//go:build long && unix

package clustertest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/nats-io/nkeys"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// certificate writes a file with a self-signed certificate for loopback, and its key.
func certificate(t *testing.T) string {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	text := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))})
	text = append(text, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(key))})...)
	return filepath.Join(built.Dir, write(t, t.Name()+".pem", string(text)))
}

// works runs every role with some flags.
func (s *site) works(flags ...string) {
	s.t.Helper()
	s.start("worker", flags...)
	s.send("a", pairs(0, 20), append(flags, "--drain")...)
	s.agree(s.start("tail", append(flags, "--until-drained")...), s.alone(pairs(0, 20)))
	check(s.t, s.start("status", flags...).Succeed(0))
}

func TestThreeServersWithATokenAndTLS(t *testing.T) {
	t.Parallel()
	const token = "a secret/of@theirs"
	pem, lab := certificate(t), built.Another()
	defer lab.Close()
	servers, err := lab.StartServers(3, "--token-file", write(t, "token", token+"\n"), "--tls-cert", pem, "--tls-ca", pem)
	check(t, err)
	s := newSite(t, strings.ReplaceAll(servers.URL, "nats://", "tls://"), pairRules())
	s.refuses(s.start("worker", "--tls-ca", pem), "(?i)authorization")
	s.url = strings.Replace(servers.URL, "nats://", "nats://${CEPGEN_SECRET}@", 1)
	s.Env = append([]string{"CEPGEN_SECRET=" + token}, s.Env...)
	s.refuses(s.start("worker"), "certificate")
	s.works("--tls-ca", pem)
	conn := must(nats.Connect(servers.URL, nats.Token(token), nats.RootCAs(pem)))
	defer conn.Close()
	if replicas := must(must(jetstream.New(conn)).Stream(t.Context(), "CEPGEN_"+s.namespace+"_OUT")).CachedInfo().Config.Replicas; replicas != 3 {
		t.Errorf("the matches have %d replicas", replicas)
	}
	if said := s.String() + lab.String(); strings.Contains(said, "of@theirs") {
		t.Errorf("the token is shown:\n%s", said)
	}
}

func TestTLSIsNotGivenUp(t *testing.T) {
	s := newPairSite(t)
	s.works("--tls-ca", certificate(t)) // which may be for an input
	s.url = strings.Replace(s.url, "nats://", "tls://", 1)
	s.refuses(s.start("worker"), "offers no TLS")
}

// ownServer starts NATS from a configuration, as a user would have it.
func ownServer(t *testing.T, config string) (hostPort string) {
	options := must(server.ProcessConfigFile(filepath.Join(built.Dir, write(t, t.Name()+".conf", "jetstream {}\n"+config))))
	return strings.SplitN(serverWith(t, *options), "://", 2)[1]
}

func TestAUsersServerWithPasswordsAndClientCertificates(t *testing.T) {
	t.Parallel()
	pem := certificate(t)
	address := ownServer(t, fmt.Sprintf(`max_payload: 8192
		tls { cert_file: %[1]q, key_file: %[1]q, ca_file: %[1]q, verify: true }
		authorization { users: [
			{user: ann, password: opensesame, permissions: {publish: ["cepgen.>", "$JS.API.>"], subscribe: ["cepgen.>", "_INBOX.>"]}}
			{user: bob, password: opensesame, permissions: {publish: ["$JS.API.>"]}}
		]}`, pem))
	both := []string{"--tls-ca", pem, "--tls-cert", pem}
	s := newSite(t, "tls://ann:wrong@"+address, pairRules())
	s.refuses(s.start("worker", both...), "(?i)authorization")
	s.url = "tls://bob:opensesame@" + address
	s.refuses(s.start("worker", both...), "(?i)permissions violation")
	s.url = "tls://ann:opensesame@" + address
	s.refuses(s.start("worker", "--tls-ca", pem), "certificate")
	s.works(both...)
}

func TestAUsersServerWithACredentialsFile(t *testing.T) {
	t.Parallel()
	operator, system, account, user := must(nkeys.CreateOperator()), must(nkeys.CreateAccount()), must(nkeys.CreateAccount()), must(nkeys.CreateUser())
	id := func(pair nkeys.KeyPair) string { return must(pair.PublicKey()) }
	claims := jwt.NewAccountClaims(id(account))
	claims.Limits.JetStreamLimits = jwt.JetStreamLimits{DiskStorage: 1 << 30, Streams: 10}
	address := ownServer(t, fmt.Sprintf("operator: %q\nsystem_account: %q\nresolver: MEMORY\nresolver_preload: { %[2]s: %q, %s: %q }",
		must(jwt.NewOperatorClaims(id(operator)).Encode(operator)), id(system), must(jwt.NewAccountClaims(id(system)).Encode(operator)),
		id(account), must(claims.Encode(operator))))
	creds := must(jwt.FormatUserConfig(must(jwt.NewUserClaims(id(user)).Encode(account)), must(user.Seed())))

	s := newSite(t, "nats://"+address, pairRules())
	s.refuses(s.start("worker"), "(?i)authorization")
	s.url += "?creds=" + s.file("user.creds", string(creds))
	s.works()
}
