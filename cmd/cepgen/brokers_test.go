//go:build long && unix

package main

import (
	"cmp"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/user"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

var portsTried atomic.Int64

// vacantPort returns a port on loopback for a server that a test starts more than once. It is below
// those that the system hands out, so that no other socket takes it while the server is down.
func (f folder) vacantPort() int {
	for range 100 {
		port := 20_000 + (os.Getpid()*100+int(portsTried.Add(1)))%12_000
		if l, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port)); err == nil {
			l.Close()
			return port
		}
	}
	f.Fatal("no port is vacant")
	return 0
}

// mosquitto is a broker that asks for TLS and a password, and keeps its sessions over a restart.
type mosquitto struct {
	*daemon
	program, host string
	options       *paho.ClientOptions
	publisher     paho.Client
}

func newMosquitto(f folder, settings string) *mosquitto {
	onPath, _ := exec.LookPath("mosquitto")
	program, err := exec.LookPath(cmp.Or(onPath, "/usr/sbin/mosquitto"))
	if err != nil {
		f.Skip("mosquitto is not installed")
	}
	f.liveProgram() // or a slow build would use up the time for which the broker may run
	me, err := user.Current()
	f.check(err)
	port := f.vacantPort()
	f.finish(f.program("mosquitto_passwd", "-b", "-c", "passwords", "ann", hunter2)).exits(0)
	f.write("broker.conf", fmt.Sprintf("user %s\npersistence true\npassword_file passwords\nsys_interval 1\n%s\n"+
		"listener %d 127.0.0.1\ncertfile cert.pem\nkeyfile key.pem\n", me.Username, settings, port))
	m := &mosquitto{program: program, host: fmt.Sprint("127.0.0.1:", port)}
	m.options = paho.NewClientOptions().AddBroker("mqtts://" + m.host).SetTLSConfig(f.certify()).SetUsername("ann").SetPassword(hunter2).SetAutoReconnect(false)
	m.start(f)
	return m
}

func (m *mosquitto) start(f folder) {
	m.daemon = f.background(f.program(m.program, "-c", "broker.conf"))
	m.says("running")
	m.publisher = paho.NewClient(m.options)
	m.await(m.publisher.Connect())
}

func (m *mosquitto) await(token paho.Token) {
	m.Helper()
	token.Wait()
	m.check(token.Error())
}

func (m *mosquitto) publish(from, to int) {
	for n := from; n < to; n++ {
		for line := range strings.Lines(nthInput(n)) {
			m.await(m.publisher.Publish("events/a", 1, false, line))
		}
	}
}

func (m *mosquitto) args(password string, more ...string) []string {
	return append(more, "mqtts://ann:"+password+"@"+m.host+"/events/#", "--tls-ca=cert.pem", "--out=out")
}

func TestMQTTLosesNothing(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	broker := newMosquitto(f, "set_tcp_nodelay true")
	f.launch(broker.args(hunter2+"x")...).end(0).exits(2, "refused").keepsSecrets()

	args := broker.args(hunter2, "--state=state")
	d := f.launch(args...)
	d.says("connected")
	broker.publish(0, 5)
	d.writes("out", nthMatch(4))
	broker.end(syscall.SIGTERM)
	d.says("connection was lost")
	broker.start(f)
	broker.publish(5, 10)
	d.writes("out", nthMatch(9))

	for n := 10; n < 410; n += 40 {
		broker.publish(n, n+20)
		d.end(syscall.SIGKILL)
		broker.publish(n+20, n+40)
		d = f.launch(args...)
		d.says("connected")
	}
	d.writes("out", nthMatch(409))
	d.end(syscall.SIGTERM).exits(0, "820 events, 410 matches, 0 bad, 0 late").keepsSecrets(f.read("state"))
	f.holds("out", firstMatches(410))
}

func TestMQTTReportsWhatTheBrokerLoses(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	broker := newMosquitto(f, "max_queued_messages 10\npersistence false")
	broker.await(broker.publisher.Publish("events/a", 1, true, nthInput(0)))
	args := broker.args(hunter2, "--state=state", "--checkpoint-every=1ms")
	d := f.launch(args...)
	d.writes("out", nthMatch(0))
	d.writes("state", `"session 0 `) // the broker's first count
	d.end(syscall.SIGKILL)
	broker.publish(1, 100)
	d = f.launch(args...)
	d.says(`lost \d+ messages: the broker dropped them`)
	broker.end(syscall.SIGKILL)
	broker.start(f)
	d.says("forgotten the session")
	d.end(syscall.SIGTERM).exits(1, "Live input was lost")
}

// natsServer asks for TLS and a token, and keeps its streams over a restart.
type natsServer struct {
	folder
	*server.Server
	options *server.Options
	conn    *nats.Conn
	js      nats.JetStreamContext
}

func newNATSServer(f folder) *natsServer {
	s := &natsServer{folder: f, options: &server.Options{
		Host: "127.0.0.1", Port: f.vacantPort(), NoLog: true, NoSigs: true,
		Authorization: hunter2, TLSConfig: f.certify(), TLSTimeout: 30, AuthTimeout: 30, JetStream: true, StoreDir: f.path("store"),
	}}
	s.start()
	f.Cleanup(s.stop)
	return s
}

func (s *natsServer) start() {
	var err error
	s.Server, err = server.NewServer(s.options.Clone())
	s.check(err)
	s.Start()
	if !s.ReadyForConnections(time.Minute) {
		s.Fatal("the NATS server did not start")
	}
	s.conn, err = nats.Connect(s.ClientURL(), nats.Token(hunter2), nats.Secure(s.options.TLSConfig), nats.NoReconnect(), nats.Timeout(time.Minute))
	s.check(err)
	s.js, err = s.conn.JetStream()
	s.check(err)
}

func (s *natsServer) stop() {
	s.conn.Close()
	s.Shutdown()
	s.WaitForShutdown()
}

func (s *natsServer) address(subject string) string {
	return fmt.Sprintf("tls://%s@127.0.0.1:%d/%s", hunter2, s.options.Port, subject)
}

func TestNATSInAndOut(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	s := newNATSServer(f)
	f.launch(strings.Replace(s.address("in"), "@", "x@", 1), "--tls-ca=cert.pem").end(0).exits(2, "(?i)authorization").keepsSecrets()
	f.launch("--live", "--out", s.address("out.*")).end(0).exits(2, "wildcards").keepsSecrets()
	d := f.launch(s.address("in.>"), "--out", s.address("out.{query}.{k}"), "--tls-ca=cert.pem")
	for round, key := range []string{"a.b *>\r\nPUB x 0", ""} {
		d.until("a connection", func() bool { return strings.Count(d.stderr.String(), ": connected") > round })
		matches, err := s.conn.SubscribeSync("out.>")
		f.check(err)
		f.check(s.conn.Publish("in.a", []byte(a(round, key, 1)+b(round, key, 2))))
		m, err := matches.NextMsg(time.Minute)
		f.check(err)
		if want := []string{"out.Pair.a%2Eb%20%2A%3E%0D%0APUB%20x%200", "out.Pair.%"}[round]; m.Subject != want || string(m.Data)+"\n" != pair(int64(round), int64(round), key, 1, 2) {
			t.Errorf("got %s on %s, want it on %s", m.Data, m.Subject, want)
		}
		s.stop()
		s.start()
	}
	d.end(syscall.SIGTERM).exits(0, "what is sent until then is missed").keepsSecrets()
}

func TestJetStreamGivesEachMatchOnce(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	s := newNATSServer(f)
	for _, name := range []string{"in", "out"} {
		_, err := s.js.AddStream(&nats.StreamConfig{Name: name, Subjects: []string{name}})
		f.check(err)
	}
	publish := func(from, to int) {
		for n := from; n < to; n++ {
			_, err := s.js.Publish("in", []byte(nthInput(n)))
			f.check(err)
		}
	}
	stored := func() (all string) {
		for sequence := uint64(1); ; sequence++ {
			m, err := s.js.GetMsg("out", sequence)
			if err != nil {
				return all
			}
			all += string(m.Data) + "\n"
		}
	}
	args := []string{s.address("in?stream=in"), "--out", s.address("out?stream=out"), "--tls-ca=cert.pem", "--state=state", "--checkpoint-every=100ms"}
	for n := 0; n < 60; n += 20 {
		publish(n, n+10)
		d := f.launch(args...)
		if d.says("connected"); n == 20 {
			s.stop()
			s.start()
		}
		publish(n+10, n+20)
		d.until("the matches", func() bool { return strings.HasSuffix(stored(), nthMatch(n+19)) })
		d.end(map[bool]syscall.Signal{true: syscall.SIGKILL, false: syscall.SIGTERM}[n < 40])
	}
	if got := stored(); got != firstMatches(60) {
		t.Errorf("the stream holds\n%s", got)
	}
	publish(60, 65)
	f.check(s.js.PurgeStream("in"))
	f.launch(args...).says("dropped its messages 61 to 65")
}

// The answer is in the stream by the restart, so the question was not unanswered.
func TestTimeWaitsForTheBacklogOfAStream(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	s := newNATSServer(f)
	_, err := s.js.AddStream(&nats.StreamConfig{Name: "in", Subjects: []string{"in"}})
	f.check(err)
	publish := func(record string) {
		_, err := s.js.Publish("in", []byte(record))
		f.check(err)
	}
	args := []string{s.address("in?stream=in"), "--tls-ca=cert.pem", "--state=state", "--metrics=0"}
	publish(event("Ask", 1, "x", 0))
	d := f.launch(append(args, "--idle=1h")...)
	d.counts(1)
	d.end(syscall.SIGTERM).exits(0)
	for range 1000 {
		publish(event("Other", 1, "x", 0))
	}
	publish(b(2, "x", 0))
	time.Sleep(300 * time.Millisecond) // the window
	d = f.launch(append(args, "--idle=0s")...)
	d.counts(1)
	d.end(syscall.SIGTERM).exits(0, "0 late").prints("")
}

func TestAPlainSubjectCountsWhatItDrops(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	s := newNATSServer(f)
	unread, stdout, err := os.Pipe()
	f.check(err)
	defer unread.Close()
	defer stdout.Close()
	cmd := f.program(f.liveProgram(), s.address("in"), "--tls-ca=cert.pem", "--metrics=0")
	cmd.Stdout = stdout
	d := f.background(cmd)
	d.says("connected")
	const messages = 3000
	key := strings.Repeat("k", 20_000)
	for range messages {
		f.check(cmp.Or(s.conn.Publish("in", []byte(strings.ReplaceAll(a(1, key, 1)+b(1, key, 2), "\n", ""))), s.conn.Flush()))
	}
	go io.Copy(io.Discard, unread)
	d.says(`lost \d+ messages: they came faster`)
	url := d.says(`metrics at (\S+)`)
	d.until("every message to be accounted for", func() bool {
		total := 0
		for _, figure := range regexp.MustCompile(`(?:lost_messages|matches)_total\{.*\} (\d+)`).FindAllStringSubmatch(f.answers(url, "", 200, ""), -1) {
			n, _ := strconv.Atoi(figure[1])
			total += n
		}
		return total == messages
	})
	d.end(syscall.SIGTERM).exits(1)
}

// Most first tries have neither TLS nor credentials, and name the address in the query file.
func TestPlainBrokersAtDeclaredAddresses(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	s, err := server.NewServer(&server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, NoLog: true, NoSigs: true})
	f.check(err)
	s.Start()
	defer s.Shutdown()
	if !s.ReadyForConnections(time.Minute) {
		t.Fatal("the NATS server did not start")
	}
	conn, err := nats.Connect(s.ClientURL(), nats.Timeout(time.Minute))
	f.check(err)
	defer conn.Close()
	said, err := conn.SubscribeSync("said")
	f.check(cmp.Or(err, conn.Flush()))
	port := f.vacantPort()
	broker := newMosquitto(f, fmt.Sprintf("allow_anonymous true\nlistener %d 127.0.0.1", port))
	f.write("rules.ceq", fmt.Sprintf(`create pattern $p (/m{$v}) where tag($v) = 'v';
		in $m 'mqtt://127.0.0.1:%d/events/+'; in $n '%s/events'; in $f 'follow:log'; out $o;
		create stream $o = <said($m.$v, $n.$v, $f.$v)/> from $m match $p, $n match $p, $f match $p;`, port, s.ClientURL()))
	d := f.background(f.command("run", "rules.ceq", "--out", s.ClientURL()+"/said", "--metrics=0", "--idle=50ms"))
	d.says(`(?s): connected.*: connected`)
	broker.await(broker.publisher.Publish("events/a", 1, false, "<m><v>a</v></m>"))
	d.counts(1)
	f.check(conn.Publish("events", []byte("<other n='1'/>")))
	d.says("events: no record has fitted any declaration yet; the first are: <other>")
	f.check(conn.Publish("events", []byte("<m><v>b</v></m>")))
	d.counts(2)
	f.write("log", "<m><v>c</v></m>\n")
	m, err := said.NextMsg(time.Minute)
	if f.check(err); string(m.Data) != "<said>abc</said>" {
		t.Errorf("got %s", m.Data)
	}
	d.end(syscall.SIGTERM).exits(0)
}
