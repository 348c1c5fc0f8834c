//go:build long && unix

package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/cepgen/cepgen/internal/buildcache"
	"github.com/cepgen/cepgen/internal/clustertest"
)

var liveRules = absolute("testdata/live.ceq")

var liveBuild struct {
	sync.Once
	path string
}

// liveProgram returns testdata/live.ceq as a standalone program.
func (f folder) liveProgram() string {
	liveBuild.Do(func() {
		liveBuild.path = filepath.Join(os.Getenv(buildcache.EnvDir), "live.exe")
		f.cepgen("build", liveRules, "--exe", liveBuild.path).exits(0)
	})
	return liveBuild.path
}

// daemon is a process that runs beside a test.
type daemon struct {
	folder
	cmd            *exec.Cmd
	stdin          io.WriteCloser
	stdout, stderr clustertest.Text
}

func (f folder) launch(args ...string) *daemon {
	return f.background(f.program(f.liveProgram(), args...))
}

func (f folder) background(cmd *exec.Cmd) *daemon {
	f.Helper()
	d := &daemon{folder: f, cmd: cmd}
	if cmd.Stderr = &d.stderr; cmd.Stdout == nil {
		cmd.Stdout = &d.stdout
	}
	d.stdin, _ = cmd.StdinPipe()
	if err := cmd.Start(); err != nil {
		f.Fatal(err)
	}
	f.Cleanup(func() { d.end(syscall.SIGKILL) })
	return d
}

// end sends a signal, unless it is 0, and waits for the process to exit.
func (d *daemon) end(signal syscall.Signal) outcome {
	if d.cmd.ProcessState == nil {
		d.cmd.Process.Signal(signal)
		d.cmd.Wait()
	}
	return outcome{d.T, d.cmd.Args[1:], d.cmd.ProcessState.ExitCode(), d.stdout.String(), d.stderr.String()}
}

// until waits for a condition. The deadline is only there to end a test that has failed.
func (d *daemon) until(what string, holds func() bool) {
	d.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			d.Fatalf("still waiting for %s\nstandard output:\n%.2000s\nstandard error:\n%.4000s", what, &d.stdout, &d.stderr)
		}
	}
}

// says waits for a regular expression on standard error, and returns its last group.
func (d *daemon) says(pattern string) string {
	d.Helper()
	var found []string
	d.until(pattern, func() bool {
		found = regexp.MustCompile(pattern).FindStringSubmatch(d.stderr.String())
		return found != nil
	})
	return found[len(found)-1]
}

func (d *daemon) prints(text string) {
	d.Helper()
	d.until(text, func() bool { return strings.Contains(d.stdout.String(), text) })
}

func (d *daemon) writes(name, text string) {
	d.Helper()
	d.until(text, func() bool {
		content, _ := os.ReadFile(d.path(name))
		return strings.Contains(string(content), text)
	})
}

// counts waits until the metrics show that so many events were taken.
func (d *daemon) counts(events int) {
	d.Helper()
	url, sample := d.says(`metrics at (\S+)`), fmt.Sprintf("cepgen_events_total %d\n", events)
	d.until(sample, func() bool { return strings.Contains(d.answers(url, "", 200, ""), sample) })
}

func (d *daemon) send(text string) { io.WriteString(d.stdin, text) }

func (f folder) appendTo(name, text string) {
	f.Helper()
	file, err := os.OpenFile(f.path(name), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o666)
	f.check(err)
	defer file.Close()
	_, err = file.WriteString(text)
	f.check(err)
}

func (f folder) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

// nth returns the input for the nth of a series of matches, and that match.
func nth(n int) (input, match string) {
	return a(2000*n+1, "x", n) + b(2000*n+2, "x", n), pair(int64(2000*n+1), int64(2000*n+2), "x", n, n)
}

func nthInput(n int) string {
	input, _ := nth(n)
	return input
}

func nthMatch(n int) string {
	_, match := nth(n)
	return match
}

func firstMatches(count int) string {
	var all strings.Builder
	for n := range count {
		all.WriteString(nthMatch(n))
	}
	return all.String()
}

// hunter2 is the secret of every test. It must show nowhere.
const hunter2 = "hunter2secret"

func (o outcome) keepsSecrets(texts ...string) outcome {
	o.t.Helper()
	if strings.Contains(o.stderr+strings.Join(texts, ""), hunter2) {
		o.fail("the secret is shown: %q", texts)
	}
	return o
}

// certify writes a certificate for loopback to cert.pem and key.pem, and returns settings for both ends.
func (f folder) certify() *tls.Config {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	f.check(err)
	template := &x509.Certificate{
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true,
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
	}
	template.Subject.CommonName = "test"
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	f.check(err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	f.check(err)
	f.write("cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})))
	f.write("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})))
	both, err := tls.LoadX509KeyPair(f.path("cert.pem"), f.path("key.pem"))
	f.check(err)
	pool := x509.NewCertPool()
	pool.AddCert(both.Leaf)
	return &tls.Config{Certificates: []tls.Certificate{both}, RootCAs: pool, ClientCAs: pool}
}

// request sends a GET, or a POST if there is a body. Headers are names and values in turn.
func (f folder) request(client *http.Client, url, body string, headers ...string) (status int, answer string) {
	f.Helper()
	request, err := http.NewRequest(http.MethodPost, url, strings.NewReader(body))
	if f.check(err); body == "" {
		request.Method = http.MethodGet
	}
	for ; len(headers) > 0; headers = headers[2:] {
		request.Header.Set(headers[0], headers[1])
	}
	response, err := client.Do(request)
	f.check(err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	f.check(err)
	return response.StatusCode, string(content)
}

// answers checks the status of a request, and that its answer holds a regular expression.
func (f folder) answers(url, body string, status int, pattern string, headers ...string) string {
	f.Helper()
	got, answer := f.request(http.DefaultClient, url, body, headers...)
	if got != status || !regexp.MustCompile(pattern).MatchString(answer) {
		f.Errorf("%s answered %d, want %d and %s:\n%s", url, got, status, pattern, answer)
	}
	return answer
}
