package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"

	"google.golang.org/protobuf/encoding/protodelim"

	"github.com/cepgen/cepgen/examples/service/pb"
	"github.com/cepgen/cepgen/runtime"
	"github.com/cepgen/cepgen/runtime/metrics/metricshttp"
	"github.com/cepgen/cepgen/runtime/operate"
	"github.com/cepgen/cepgen/runtime/runner"
)

const longestBody = 64 << 20

func (s *service) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /events", s.postEvents)
	mux.HandleFunc("PUT /blocked", s.putBlocked)
	mux.HandleFunc("GET /customers/{id}/runs", s.getRuns)
	mux.HandleFunc("DELETE /customers/{id}", s.forget)
	mux.Handle("GET /metrics", metricshttp.Handler(s.runner))
	return http.MaxBytesHandler(mux, longestBody)
}

// receipt tells a sender what became of its events. Those after an error were not read.
type receipt struct {
	Taken int    `json:"taken"`
	Late  int    `json:"late"`
	Error string `json:"error,omitempty"`
}

func (s *service) postEvents(w http.ResponseWriter, r *http.Request) {
	var (
		event pb.Event // a push keeps no pointer into it
		told  receipt
		err   error
	)
	for body := bufio.NewReader(r.Body); err == nil; {
		if err = protodelim.UnmarshalFrom(body, &event); err == nil {
			err = s.push(&event)
		}
		if err == nil {
			told.Taken++
		} else if errors.Is(err, runtime.ErrLate) {
			told.Late, err = told.Late+1, nil
		}
	}
	status := http.StatusOK
	if err != io.EOF {
		told.Error, status = err.Error(), http.StatusBadRequest
	}
	if errors.Is(err, runner.ErrStopped) || errors.Is(err, runtime.ErrFailed) || errors.Is(err, runtime.ErrHeldLimit) {
		status = http.StatusServiceUnavailable
	}
	answer(w, status, told)
}

func (s *service) push(event *pb.Event) error {
	switch kind := event.Kind.(type) {
	case *pb.Event_Payment:
		return s.pushPayment(kind.Payment)
	case *pb.Event_Settlement:
		return s.pushSettlement(kind.Settlement)
	}
	return errors.New("an event is neither a payment nor a settlement")
}

// putBlocked also keeps the list in a file, since a snapshot holds no sets.
func (s *service) putBlocked(w http.ResponseWriter, r *http.Request) {
	cards, err := readCards(r.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	s.do(w, func(m *Matcher) error {
		if err := m.SetBlocked(cards); err != nil {
			return err
		}
		return save(s.blockedFile, func(file io.Writer) error {
			_, err := fmt.Fprintln(file, strings.Join(cards, "\n"))
			return err
		})
	})
}

func readCards(r io.Reader) ([]string, error) {
	text, err := io.ReadAll(r)
	return strings.Fields(string(text)), err
}

func (s *service) getRuns(w http.ResponseWriter, r *http.Request) {
	var runs []operate.OpenRun
	if s.do(w, func(m *Matcher) (err error) {
		runs, err = m.OpenRuns("customer", r.PathValue("id"))
		return err
	}) {
		answer(w, http.StatusOK, append([]operate.OpenRun{}, runs...))
	}
}

func (s *service) forget(w http.ResponseWriter, r *http.Request) {
	s.do(w, func(m *Matcher) error { return m.Forget("customer", r.PathValue("id")) })
}

// do calls f between two events, and reports whether it went well. If not, it has answered.
func (s *service) do(w http.ResponseWriter, f func(*Matcher) error) bool {
	err := s.runner.Do(f)
	if err != nil {
		slog.Error("a request failed", "error", err)
		http.Error(w, "the service could not do that", http.StatusServiceUnavailable)
	}
	return err == nil
}

func answer[T any](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client has gone
}
