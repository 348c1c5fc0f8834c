package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/protodelim"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/cepgen/cepgen/examples/service/pb"
)

// running is a service on a port of its own.
type running struct {
	t      *testing.T
	url    string
	client *http.Client
	// stop shuts it down, and returns its alerts in alphabetical order.
	stop func() []string
}

func start(t *testing.T, folder string, shards int) *running {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	var output bytes.Buffer
	ended, client := make(chan error, 1), &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	go func() { ended <- serve(ctx, listener, folder, shards, &output) }()
	return &running{t, "http://" + listener.Addr().String(), client, func() (alerts []string) {
		cancel()
		if err := <-ended; err != nil {
			t.Fatal(err)
		}
		for line := range bytes.Lines(output.Bytes()) {
			var alert struct{ Msg, Customer string }
			if err := json.Unmarshal(line, &alert); err != nil {
				t.Fatal(err)
			}
			alerts = append(alerts, alert.Msg+": "+alert.Customer)
		}
		slices.Sort(alerts)
		return alerts
	}}
}

// expect makes a request, whose status and body together must contain a text.
func (s *running) expect(want, method, path, body string) {
	s.t.Helper()
	request, _ := http.NewRequest(method, s.url+path, strings.NewReader(body))
	response, err := s.client.Do(request)
	if err != nil {
		s.t.Error(err)
		return
	}
	defer response.Body.Close()
	got, _ := io.ReadAll(response.Body)
	if !strings.Contains(response.Status+" "+string(got), want) {
		s.t.Errorf("%s %s: got %s %s, want %s", method, path, response.Status, got, want)
	}
}

func encode(events ...*pb.Event) string {
	var b bytes.Buffer
	for _, e := range events {
		_, _ = protodelim.MarshalTo(&b, e) // a buffer takes all
	}
	return b.String()
}

func (s *running) post(events ...*pb.Event) {
	s.t.Helper()
	s.expect(fmt.Sprintf(`200 OK {"taken":%d,"late":0}`, len(events)), "POST", "/events", encode(events...))
}

func at(d time.Duration) *timestamppb.Timestamp {
	return timestamppb.New(time.Date(2020, 3, 1, 12, 0, 0, 0, time.UTC).Add(d))
}

func payment(d time.Duration, customer string, status pb.Payment_Status) *pb.Event {
	return &pb.Event{Kind: &pb.Event_Payment{Payment: &pb.Payment{
		At: at(d), Id: fmt.Sprint(customer, d), Customer: customer, Card: "card-of-" + customer, Cents: 90_000, Status: status,
	}}}
}

func declined(d time.Duration, customer string) *pb.Event {
	return payment(d, customer, pb.Payment_DECLINED)
}

// settlement settles the payment that a customer made at some time.
func settlement(d time.Duration, customer string, paid time.Duration) *pb.Event {
	return &pb.Event{Kind: &pb.Event_Settlement{Settlement: &pb.Settlement{At: at(d), Customer: customer, PaymentId: fmt.Sprint(customer, paid)}}}
}

func expectAlerts(t *testing.T, got []string, want ...string) {
	t.Helper()
	if slices.Sort(want); !slices.Equal(got, want) {
		t.Errorf("got the alerts %q, want %q", got, want)
	}
}

func TestRunsOutlastARestartWithOtherShards(t *testing.T) {
	folder := t.TempDir()
	var want []string
	each := func(s *running, events func(customer string, i int) []*pb.Event) {
		var senders sync.WaitGroup
		for i := range 24 {
			senders.Go(func() {
				s.post(events(fmt.Sprint("customer-", i), i)...)
				s.expect("cepgen_events_total", "GET", "/metrics", "")
			})
		}
		senders.Wait()
	}

	s := start(t, folder, 4)
	each(s, func(c string, _ int) []*pb.Event { return []*pb.Event{declined(0, c), declined(time.Second, c)} })
	each(s, func(c string, _ int) []*pb.Event { return []*pb.Event{declined(2*time.Minute, c)} }) // these are still held at the end
	s.expect("cepgen_shards 4\n", "GET", "/metrics", "")
	expectAlerts(t, s.stop())

	s = start(t, folder, 3)
	each(s, func(c string, i int) []*pb.Event {
		events := []*pb.Event{payment(3*time.Minute, c, pb.Payment_APPROVED)}
		if i%3 > 0 {
			events = append(events, settlement(3*time.Minute, c, 3*time.Minute))
		}
		return events
	})
	s.post(settlement(48*time.Hour, "another", 0))
	s.expect(`cepgen_matches_total{query="Unsettled"} 8`+"\n", "GET", "/metrics", "")
	for i := range 24 {
		if want = append(want, fmt.Sprint("card testing: customer-", i)); i%3 == 0 {
			want = append(want, fmt.Sprint("unsettled: customer-", i))
		}
	}
	expectAlerts(t, s.stop(), want...)
}

func TestTheBlockListChanges(t *testing.T) {
	folder := t.TempDir()
	round := func(s *running, d time.Duration) {
		s.post(declined(d, "ann"), declined(d, "bob"), declined(d, "cyd"), settlement(d+lateness, "another", 0))
	}
	s := start(t, folder, 2)
	round(s, 0)
	s.expect("200 OK", "PUT", "/blocked", "card-of-ann\n")
	round(s, 20*time.Minute)
	round(s, 40*time.Minute)
	s.expect(`cepgen_query_suppressed_total{query="BlockedCard"} 1`+"\n", "GET", "/metrics", "")
	s.expect("200 OK", "PUT", "/blocked", "card-of-bob\n")
	expectAlerts(t, s.stop(), "blocked card: ann")

	s = start(t, folder, 1)
	round(s, 3*time.Hour)
	expectAlerts(t, s.stop(), "blocked card: bob")
}

func TestACustomerIsForgotten(t *testing.T) {
	folder := t.TempDir()
	s := start(t, folder, 2)
	s.expect("200 OK", "PUT", "/blocked", "card-of-annabel")
	for _, d := range []time.Duration{0, 5 * time.Minute} {
		s.post(payment(d, "annabel", pb.Payment_APPROVED), payment(d, "bertram", pb.Payment_APPROVED))
	}
	s.expect(`[{"Query":"Unsettled","Key":{"Customer":"annabel"`, "GET", "/customers/annabel/runs", "")
	s.expect("200 OK", "DELETE", "/customers/annabel", "")
	s.expect("200 OK []", "GET", "/customers/annabel/runs", "")
	expectAlerts(t, s.stop(), "blocked card: annabel")
	if snapshot, err := os.ReadFile(filepath.Join(folder, "snapshot")); err != nil || bytes.Contains(snapshot, []byte("annabel")) {
		t.Errorf("the snapshot is %q, %v", snapshot, err)
	}

	s = start(t, folder, 2)
	s.post(settlement(48*time.Hour, "another", 0))
	expectAlerts(t, s.stop(), "unsettled: bertram", "unsettled: bertram")
}

func TestASenderHearsOfEventsThatWereRefused(t *testing.T) {
	s := start(t, t.TempDir(), 2)
	s.expect(`200 OK {"taken":2,"late":1}`, "POST", "/events", encode(declined(time.Hour, "ann"), declined(0, "bob"), declined(time.Hour, "cyd")))
	s.expect(`400 Bad Request {"taken":1,"late":0,"error":"unexpected EOF"}`, "POST", "/events", encode(declined(time.Hour, "ann"))+"\x7fcut")
	s.expect("the time is unset", "POST", "/events", encode(&pb.Event{Kind: &pb.Event_Payment{Payment: &pb.Payment{}}}))
	s.expect("neither a payment", "POST", "/events", encode(&pb.Event{}))
	s.expect(`cepgen_rejected_total{reason="late"} 1`, "GET", "/metrics", "")
	expectAlerts(t, s.stop())
}
