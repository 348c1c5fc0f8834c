//go:build long && unix

package main

import (
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/cepgen/cepgen/internal/clustertest"
)

func serveHTTP(t *testing.T, config *tls.Config, handle http.HandlerFunc) *httptest.Server {
	server := httptest.NewUnstartedServer(handle)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	if server.TLS = config; config == nil {
		server.Start()
	} else {
		server.StartTLS()
	}
	t.Cleanup(server.Close)
	return server
}

func flushed(w http.ResponseWriter, text string) error {
	io.WriteString(w, text)
	return http.NewResponseController(w).Flush()
}

func TestHTTPStreamsReconnect(t *testing.T) {
	t.Parallel()
	for name, parts := range map[string][]string{
		"jsonl": {nthInput(0), "", nthInput(1) + `{"type":"A","ts`, nthInput(2)},
		"xml": {`<feed><A ts="1" k="x" n="0"/>`, "", `<?xml version="1.0"?><feed><B ts="2" k="x" n="0"/><A ts="2001" k="x" n="1"/><B ts="2002" k="x" n="1"/><A t`,
			`<A ts="4001" k="x" n="2"/><B ts="4002" k="x" n="2"/>`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFolder(t)
			config := f.certify()
			config.ClientAuth = tls.RequireAndVerifyClientCert
			var connections atomic.Int32
			server := serveHTTP(t, config, func(w http.ResponseWriter, r *http.Request) {
				if user, password, _ := r.BasicAuth(); user != "ann" || password != hunter2+"/@" || r.Header.Get("X-Key") != hunter2 {
					w.WriteHeader(http.StatusUnauthorized)
					return
				}
				switch n := connections.Add(1) - 1; n {
				case 1:
					w.WriteHeader(http.StatusBadGateway)
				case 2:
					flushed(w, parts[n])
					panic(http.ErrAbortHandler)
				default:
					if flushed(w, parts[n]); n == 3 {
						<-r.Context().Done()
					}
				}
			})
			address := func(password string) string {
				return strings.Replace(server.URL, "//", "//ann:"+password+"@", 1) + "/" + hunter2 + "?key=" + hunter2 + "#header=X-Key:" + hunter2
			}
			flags := []string{"--tls-cert=cert.pem", "--tls-key=key.pem", "--tls-ca=cert.pem", "--state=state", "--metrics=0"}
			f.launch(address(hunter2)).end(0).exits(2, "certificate").keepsSecrets()
			f.launch(append(flags, address(hunter2))...).end(0).exits(2, "401").keepsSecrets()

			cmd := f.program(f.liveProgram(), append(flags, address("${CEPGEN_PASSWORD}"))...)
			cmd.Env = append(cmd.Env, "CEPGEN_PASSWORD="+hunter2+"/@")
			d := f.background(cmd)
			d.prints(firstMatches(3))
			_, metrics := f.request(&http.Client{Transport: &http.Transport{TLSClientConfig: config}}, d.says(`metrics at (\S+)`), "")
			if !regexp.MustCompile(`cepgen_source_disconnects_total\{.*\} 2\n`).MatchString(metrics) {
				t.Errorf("the metrics lack two disconnects:\n%s", metrics)
			}
			d.end(syscall.SIGTERM).exits(1, "502", "6 events, 3 matches, 1 bad").keepsSecrets(metrics, f.read("state"))
		})
	}
}

func TestServerSentEventsResumeByTheirIDs(t *testing.T) {
	t.Parallel()
	var available atomic.Int64
	server := serveHTTP(t, nil, func(w http.ResponseWriter, r *http.Request) {
		last := -1
		fmt.Sscan(r.Header.Get("Last-Event-ID"), &last)
		w.Header().Set("Content-Type", "text/event-stream; charset=utf-8")
		flushed(w, "\uFEFF: a comment\r\rretry: 5\r\n\r\n")
		for n := last + 1; n < min(last+4, int(available.Load())); n++ {
			first, second, _ := strings.Cut(nthInput(n), "\n")
			flushed(w, fmt.Sprintf("event: pair\r\ndata:%s\r\nid: %d\rdata: %s\n", first, n, second))
		}
		flushed(w, "id: 999\ndata: {\"cut\n")
	})
	f := newFolder(t)
	for _, count := range []int{4, 8, 12} {
		available.Store(int64(count))
		d := f.launch(server.URL, "--state=state", "--out=out", "--checkpoint-every=30ms")
		d.writes("out", nthMatch(count-1))
		d.end(syscall.SIGKILL)
	}
	f.holds("out", firstMatches(12))
}

// This goes through run, which must link the network code for an address in the query file.
func TestADocumentIsReadOnce(t *testing.T) {
	t.Parallel()
	f := newFolder(t, "site/in.xml", "<m><v>hello</v><ts>1</ts></m>")
	server := serveHTTP(t, nil, http.FileServerFS(os.DirFS(f.path("site"))).ServeHTTP)
	f.write("rules.ceq", `create pattern $p (/m{$v}) where tag($v) = 'v'; in $s '`+server.URL+`/in.xml'; in $t 'absent.xml'; out $o; out $u;
		create stream $o = <said($s.$v)/> from $s match $p; create stream $u = <also($t.$v)/> from $t match $p;`)
	f.write("t.xml", "<m><v>again</v><ts>2</ts></m>")
	f.cepgen("run", "rules.ceq", "--in=t=t.xml", "--state=state").exits(0).prints("<said>hello</said>\n<also>again</also>\n")
	f.cepgen("run", "rules.ceq", "--in=t=t.xml", "--state=state").exits(0).prints("")

	d := f.background(f.command("run", "rules.ceq", "--listen=0"))
	url := d.says(`listening on (\S+)/t`)
	f.answers(url+"/t", "<m><v>by arrival</v></m>", 200, `"events":1`)
	f.answers(url+"/", "<m/>", 404, "/NAME")
	d.end(syscall.SIGTERM).exits(0).prints("<also>by arrival</also>\n")
}

func TestListen(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	args := []string{"--listen=0", "--state=state", "--out=out", "--checkpoint-every=1h"}
	d := f.launch(args...)
	url := d.says(`listening on (http://127\.0\.0\.1:\d+)`)
	f.answers(url, a(1, "x", 0), 200, `"events":1,"bad":0`)
	f.answers(url, "{oops", 400, `"bad":1.*first_rejected`)
	f.answers(url, "no table", 400, `"bad":1.*not JSON`)
	f.answers(url, a(0, "x", 0), 200, `"events":0,"bad":0,"late":1`)
	f.answers(url, a(1, "x", 9), 403, "token", "Origin", "https://page.example")
	f.answers(url+"/events", "", 405, "POST")
	d.end(syscall.SIGKILL) // what was answered is in a checkpoint

	d = f.launch(args...)
	url = d.says(`listening on (\S+)/`)
	f.answers(url, "type,ts,k,n\nB,2,x,0\nC,3,x,0\n", 200, `"events":1.*"passed_over":1`)
	var large strings.Builder
	for n := 1; n < 3000; n++ {
		large.WriteString(nthInput(n))
	}
	f.answers(url+"/any", asGzip(large.String()[:len(nthInput(1))]), 200, `"events":2`)
	f.answers(url, large.String()[len(nthInput(1)):], 200, `"events":5996,"bad":0`)
	f.holds("out", firstMatches(3000))
	f.answers(url+"/healthz", "", 200, "ok")
	f.answers(url+"/metrics", "", 200, `(?s)# TYPE cepgen_matches_total counter\ncepgen_matches_total\{query="Pair"\} 3000\n`+
		`cepgen_matches_total\{query="Unanswered"\} 0\n.*cepgen_rejected_total\{reason="bad"\} 2\n`)
	d.end(syscall.SIGTERM).exits(1, "6000 events, 3000 matches, 2 bad, 1 late, 1 passed over")
}

func TestASignalLetsAPostFinish(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	d := f.launch("listen://127.0.0.1:0/events", "--metrics=0")
	body, send := io.Pipe()
	url, status := d.says(`listening on (\S+/events)`), make(chan string, 1)
	go func() {
		if response, err := http.Post(url, "", body); err != nil {
			status <- err.Error()
		} else {
			response.Body.Close()
			status <- response.Status
		}
	}()
	io.WriteString(send, a(1, "x", 0))
	d.counts(1)
	d.cmd.Process.Signal(syscall.SIGTERM)
	time.Sleep(50 * time.Millisecond)
	io.WriteString(send, b(2, "x", 0))
	send.Close()
	if got := <-status; got != "200 OK" {
		t.Errorf("the answer is %s", got)
	}
	d.end(0).exits(0).prints(nthMatch(0))
}

func TestAHangingWebhookDoesNotOutlastASignal(t *testing.T) {
	t.Parallel()
	var asked atomic.Bool
	server := serveHTTP(t, nil, func(w http.ResponseWriter, r *http.Request) {
		io.Copy(io.Discard, r.Body)
		asked.Store(true)
		<-r.Context().Done()
	})
	d := newFolder(t, "log", nthInput(0)).launch("follow:log", "--state=state", "--out="+server.URL)
	d.until("the match", asked.Load)
	d.end(syscall.SIGTERM).exits(2, "had not answered 8s after the signal.*last checkpoint is good")
}

func TestListenersNeedATokenBeyondLoopback(t *testing.T) {
	t.Parallel()
	f := newFolder(t, "token", hunter2+"\n")
	for _, flag := range []string{"--listen=0.0.0.0:0", "--metrics=[::]:0", "listen://0.0.0.0:0"} {
		f.launch(flag).end(0).exits(2, "needs a token")
	}
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: f.certify()}}
	d := f.launch("--listen=0", "--token-file=token", "--tls-cert=cert.pem", "--tls-key=key.pem", "follow:absent")
	url := d.says(`listening on (https:\S+)`)
	d.says("no such file")
	for _, c := range []struct {
		path, body, token string
		status            int
		answer            string
	}{
		{"", nthInput(1), "wrong", 401, ""},
		{"metrics", "", "", 401, ""},
		{"healthz", "", "", 503, "unhealthy"},
		{"healthz", "", hunter2, 503, "absent is not connected"},
		{"", nthInput(0), hunter2, 200, ""},
	} {
		if status, answer := f.request(client, url+c.path, c.body, "Authorization", "Bearer "+c.token); status != c.status || !strings.Contains(answer, c.answer) {
			t.Errorf("%+v: got %d %s", c, status, answer)
		}
	}
	d.end(syscall.SIGTERM).exits(0).prints(nthMatch(0)).keepsSecrets()
}

func TestAWebhookIsRetried(t *testing.T) {
	t.Parallel()
	var got clustertest.Text
	var keys sync.Map
	server := serveHTTP(t, nil, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+hunter2 {
			http.Redirect(w, r, "/login", http.StatusFound)
		} else if _, again := keys.LoadOrStore(r.Header.Get("Idempotency-Key"), true); !again {
			w.WriteHeader(http.StatusServiceUnavailable)
		} else {
			io.Copy(&got, r.Body)
		}
	})
	f := newFolder(t, "in", nthInput(0)+nthInput(1))
	hook := "--out=" + server.URL + "/" + hunter2
	f.launch("in", "--state=state", hook).end(0).exits(2, "302", "last checkpoint is good").keepsSecrets()
	f.launch("in", "--state=state", hook+"#token="+hunter2).end(0).exits(0, "503").keepsSecrets(f.read("state"))
	if got.String() != firstMatches(2) {
		t.Errorf("the webhook got\n%s", &got)
	}
}

func TestASlowConsumerSlowsTheSource(t *testing.T) {
	t.Parallel()
	const endless = 512 << 20
	var sent atomic.Int64
	server := serveHTTP(t, nil, func(w http.ResponseWriter, r *http.Request) {
		chunk := strings.Repeat(a(1, "x", 1)+b(1, "x", 2), 1000)
		for sent.Load() < endless && flushed(w, chunk) == nil {
			sent.Add(int64(len(chunk)))
		}
	})
	f := newFolder(t)
	unread, stdout, err := os.Pipe()
	f.check(err)
	defer unread.Close()
	defer stdout.Close()
	cmd := f.program(f.liveProgram(), server.URL)
	cmd.Stdout = stdout
	d := f.background(cmd)
	d.until("the source to wait", func() bool {
		before := sent.Load()
		time.Sleep(time.Second)
		return before > 0 && sent.Load() == before
	})
	if d.end(syscall.SIGKILL); sent.Load() > endless/8 {
		t.Errorf("it took %d bytes while its output was blocked", sent.Load())
	}
}
