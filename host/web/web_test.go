package web

import (
	"compress/gzip"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cepgen/cepgen/host/live"
	"github.com/cepgen/cepgen/internal/livetest"
)

// serve gives each request the next answer, and then the last one again.
func serve(t *testing.T, answers ...http.HandlerFunc) string {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		io.Copy(io.Discard, r.Body)
		answers[min(int(requests.Add(1)), len(answers))-1](w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// reply takes pairs of a header's name and value.
func reply(status int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for pair := range slices.Chunk(headers, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(status)
		io.WriteString(w, body)
	}
}

func events(text string) http.HandlerFunc { return reply(200, text, "Content-Type", eventStream) }

func silence(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func TestAMaintenancePageDoesNotEndAStream(t *testing.T) {
	t.Parallel()
	page := func() http.HandlerFunc {
		return reply(200, "<html>soon</html>", "Content-Type", "text/html", "Etag", `"1"`)
	}
	for _, stream := range []func(string) http.HandlerFunc{
		func(record string) http.HandlerFunc { return events("data: " + record + "\n\n") },
		func(record string) http.HandlerFunc {
			return reply(200, record, "Content-Type", "application/x-ndjson")
		},
	} {
		r := livetest.Start(t, serve(t, stream("1"), page(), stream("2"), silence), live.Settings{})
		restart := r.Gets("1", "2").Logs("^down: .*text/html").Loses(0).Stop()
		livetest.Start(t, serve(t, page(), stream("3"), silence), restart).Gets("3")
	}
}

func TestXMLThatIsLabelledHTMLIsRead(t *testing.T) {
	t.Parallel()
	url := serve(t, reply(200, "<feed/>"), reply(200, `<A n="1"/>`, "Content-Type", "text/html"), silence)
	livetest.Start(t, url, live.Settings{}).Gets("<feed/>", `<A n="1"/>`)
}

func TestACursorOfVersion1Resumes(t *testing.T) {
	t.Parallel()
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		events("data: after "+r.Header.Get("Last-Event-ID")+"\n\n")(w, r)
	}, silence)
	livetest.Start(t, url, live.Settings{Cursor: "event 7"}).Gets("after 7")
}

func TestTheServerSetsThePause(t *testing.T) {
	t.Parallel()
	for name, first := range map[string]http.HandlerFunc{
		"seconds": reply(429, "", "Retry-After", "1"),
		"date":    reply(503, "", "Date", "Sun, 01 Mar 2026 09:00:00 GMT", "Retry-After", "Sun, 01 Mar 2026 09:00:01 GMT"),
		"retry":   events("retry: 1000\n\nretry: soon\n\n"),
	} {
		start := time.Now()
		livetest.Start(t, serve(t, first, events("data: 1\n\n"), silence), live.Settings{}).Gets("1").Stop()
		if took := time.Since(start); took < time.Second {
			t.Errorf("%s: it asked again after %s", name, took)
		}
	}
}

func TestPingsAreNoRecords(t *testing.T) {
	t.Parallel()
	url := serve(t, events("event: ping\ndata: 09:00\n\ndata: 1\n\nevent: ping\n\ndata: 2\n\nevent: keepalive\ndata: {}\n\n"+
		"event: hello\ndata: {\"n\":0}\n\nevent: heartbeat\ndata: {\"n\":3}\n\nevent: line\ndata: 4\n\n"), silence)
	livetest.Start(t, url+"#skip=hello", live.Settings{}).Gets("1", "2", `{"n":3}`, "4").Logs("named ping").Loses(0)
}

func TestAnEventStreamThatCannotBeReadSaysSo(t *testing.T) {
	t.Parallel()
	livetest.Start(t, serve(t, events("{\"n\":1}\n\n")), live.Settings{}).Logs(`^bad: .*"data:"`)
	livetest.Start(t, serve(t, reply(200, "x", "Content-Type", eventStream, "Content-Encoding", "br")), live.Settings{}).Fails("only gzip")
}

func TestAGzippedEventStreamIsReadAsItComes(t *testing.T) {
	t.Parallel()
	for _, push := range []func(*gzip.Writer) error{(*gzip.Writer).Flush, (*gzip.Writer).Close} {
		url := serve(t, func(w http.ResponseWriter, r *http.Request) {
			reply(200, "", "Content-Type", eventStream, "Content-Encoding", "gzip")(w, r)
			z := gzip.NewWriter(w)
			io.WriteString(z, "data: 1\n\n")
			z.Close()
			z.Reset(w)
			io.WriteString(z, "data: 2\n\n")
			push(z)
			http.NewResponseController(w).Flush()
			silence(w, r)
		})
		livetest.Start(t, url, live.Settings{}).Gets("1", "2")
	}
}

func TestWhatAWebhooksAnswerMeans(t *testing.T) {
	t.Parallel()
	for want, cases := range map[string][][]int{
		"sent":     {{204}, {303, 400}, {503, 409, 200}, {409, 200}},
		"unwanted": {{400}, {413}, {422}},
		"refused":  {{401}, {404}, {302}},
	} {
		for _, statuses := range cases {
			var answers []http.HandlerFunc
			for _, status := range statuses {
				answers = append(answers, reply(status, "", "Location", "/elsewhere"))
			}
			sent, err := livetest.Sink(t, serve(t, answers...)).Send(t.Context(), livetest.Matches("{}"))
			if holds := map[string]bool{
				"sent":     sent == 1 && err == nil,
				"unwanted": sent == 0 && errors.As(err, new(live.Unwanted)),
				"refused":  sent == 0 && live.IsRefusal(err),
			}; !holds[want] {
				t.Errorf("%v: got %d and %v, want it %s", statuses, sent, err, want)
			}
		}
	}
}

func TestAWebhookFinishesItsAttemptAfterAStop(t *testing.T) {
	t.Parallel()
	for status, want := range map[int]int{200: 1, 503: 0} {
		stop, cancel := context.WithCancel(t.Context())
		url := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			cancel()
			time.Sleep(50 * time.Millisecond)
			w.WriteHeader(status)
		}, reply(200, ""))
		if sent, err := livetest.Sink(t, url).Send(stop, livetest.Matches("1", "2")); sent != want || (err == nil) != (want == 1) {
			t.Errorf("after a %d: got %d and %v", status, sent, err)
		}
	}
}
