//go:build long && unix

package mqtt

import (
	"cmp"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	paho "github.com/eclipse/paho.mqtt.golang"

	"github.com/cepgen/cepgen/internal/clustertest"
	"github.com/cepgen/cepgen/internal/livetest"
)

type mosquitto struct {
	t         *testing.T
	url       string
	publisher paho.Client
}

func startMosquitto(t *testing.T) *mosquitto {
	t.Parallel()
	onPath, _ := exec.LookPath("mosquitto")
	program, err := exec.LookPath(cmp.Or(onPath, "/usr/sbin/mosquitto"))
	if err != nil {
		t.Skip("mosquitto is not installed")
	}
	vacant, err := net.Listen("tcp", "127.0.0.1:0")
	livetest.Check(t, err)
	vacant.Close()
	config := filepath.Join(t.TempDir(), "broker.conf")
	settings := "listener %d 127.0.0.1\nallow_anonymous true\nset_tcp_nodelay true\nsys_interval 1\n"
	livetest.Check(t, os.WriteFile(config, fmt.Appendf(nil, settings, vacant.Addr().(*net.TCPAddr).Port), 0o644))
	cmd := exec.CommandContext(t.Context(), program, "-c", config)
	livetest.Check(t, cmd.Start())
	t.Cleanup(func() { cmd.Wait() })
	m := &mosquitto{t: t, url: "mqtt://" + vacant.Addr().String()}
	livetest.Check(t, clustertest.Until(func() bool {
		m.publisher = paho.NewClient(paho.NewClientOptions().AddBroker(m.url).SetAutoReconnect(false))
		token := m.publisher.Connect()
		return token.Wait() && token.Error() == nil
	}))
	return m
}

func (m *mosquitto) publish(topic string, qos byte, retained bool, payload string) {
	token := m.publisher.Publish(topic, qos, retained, payload)
	token.Wait()
	livetest.Check(m.t, token.Error())
}

func TestRetainedMessagesAreTakenOnceOverKills(t *testing.T) {
	for qos := range byte(2) {
		t.Run(fmt.Sprint("QoS ", qos), func(t *testing.T) {
			m := startMosquitto(t)
			want := livetest.Numbers(1, 900)
			for _, n := range want {
				m.publish("ev/"+n, qos, true, n)
			}
			m.publish("other", 1, false, "the broker has the rest")
			address := m.url + "/ev/#"
			livetest.StartStalling(t, address, durable, 0).Logs("^stalled").Stop() // before any checkpoint

			r := livetest.StartStalling(t, address, durable, 300)
			r.Until("a part", func() bool { return len(r.Messages()) == 300 })
			restart, got := r.Stop(), r.Messages()
			m.publish("ev/"+got[0], 1, true, "newer")
			want = append(want, "newer")

			r = livetest.Start(t, address, restart)
			r.Until("the last retained message", func() bool { return !strings.Contains(r.Cursor(), topicsMark) })
			restart, got = r.Loses(0).Stop(), append(got, r.Messages()...)
			if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
				t.Fatalf("got %d messages: %v", len(got), got)
			}

			r = livetest.Start(t, address, restart).Logs("^up")
			m.publish("ev/1", 1, false, "live")
			r.Gets("live").Loses(0)
		})
	}
}

func TestAnEarlierTopicOfAClientIDIsEnded(t *testing.T) {
	m := startMosquitto(t)
	livetest.Start(t, m.url+"/ev/+/x?client=c", durable).Logs("^up").Stop()
	m.publish("ev/old/x", 1, false, "old")
	r := livetest.Start(t, m.url+"/ev/new/#?client=c", durable).Logs("^up").Logs("earlier subscription")
	m.publish("ev/old/x", 1, false, "old")
	m.publish("ev/new/x", 1, false, "1")
	m.publish("ev/new/y", 1, false, "2")
	restart := r.Gets("1", "2").Stop()

	m.publish("ev/old/x", 1, false, "old")
	m.publish("ev/new/y", 1, false, "3")
	if log := livetest.Start(t, m.url+"/ev/new/#?client=c", restart).Gets("3").Log(); strings.Contains(log, "earlier") {
		t.Errorf("the broker still has the subscription:\n%s", log)
	}
}

func TestAWiderTopicGivesNothingTwice(t *testing.T) {
	m := startMosquitto(t)
	livetest.Start(t, m.url+"/ev/a?client=c", durable).Logs("^up").Stop()
	r := livetest.Start(t, m.url+"/ev/#?client=c", durable).Logs("^up")
	m.publish("ev/a", 1, false, "1")
	m.publish("ev/b", 1, false, "2")
	r.Gets("1", "2")
}
