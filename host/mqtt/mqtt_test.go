package mqtt

import (
	"encoding/base64"
	"encoding/binary"
	"hash/crc32"
	"net"
	"slices"
	"strings"
	"testing"

	"github.com/eclipse/paho.mqtt.golang/packets"

	"github.com/cepgen/cepgen/host/live"
	"github.com/cepgen/cepgen/internal/livetest"
)

// scripted serves one client as a broker with a session would, with packet ids and answers that mosquitto does not give.
func scripted(t *testing.T, granted byte, messages ...*packets.PublishPacket) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	livetest.Check(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		for {
			packet, err := packets.ReadPacket(conn)
			if err != nil {
				return
			}
			switch packet := packet.(type) {
			case *packets.ConnectPacket:
				(&packets.ConnackPacket{FixedHeader: packets.FixedHeader{MessageType: packets.Connack}, SessionPresent: true}).Write(conn)
				for _, m := range messages {
					m.Write(conn)
				}
			case *packets.SubscribePacket:
				(&packets.SubackPacket{FixedHeader: packets.FixedHeader{MessageType: packets.Suback}, MessageID: packet.MessageID, ReturnCodes: []byte{granted}}).Write(conn)
			}
		}
	}()
	return "mqtt://" + listener.Addr().String() + "/"
}

func packet(id uint16, topic, payload string, again bool) *packets.PublishPacket {
	return &packets.PublishPacket{
		FixedHeader: packets.FixedHeader{MessageType: packets.Publish, Qos: atLeastOnce, Dup: again},
		MessageID:   id, TopicName: topic, Payload: []byte(payload),
	}
}

var durable = live.Settings{Durable: true}

func TestOnlyTheSameMessageIsADuplicate(t *testing.T) {
	t.Parallel()
	broker := scripted(t, atLeastOnce, packet(1, "a", "on", false), packet(2, "a", "off", false), packet(3, "a", "up", false), packet(3, "a", "down", false))
	restart := livetest.Start(t, broker+"#", durable).Gets("on", "off", "up", "down").Stop()
	broker = scripted(t, atLeastOnce, packet(2, "a", "off", true), packet(1, "b", "on", true), packet(3, "a", "up", true), packet(4, "a", "end", false))
	livetest.Start(t, broker+"#", restart).Gets("on", "up", "end")
}

func TestACursorOfVersion1Resumes(t *testing.T) {
	t.Parallel()
	seen := binary.LittleEndian.AppendUint64(nil, 7<<32|uint64(crc32.ChecksumIEEE([]byte("on"))))
	retained := packet(8, "b", "old", false)
	retained.Retain = true
	broker := scripted(t, atLeastOnce, packet(7, "a", "on", true), retained, packet(9, "a", "off", true))
	livetest.Start(t, broker+"#", live.Settings{Durable: true, Cursor: "session 0 " + base64.StdEncoding.EncodeToString(seen)}).Gets("off").Loses(0)
}

func TestASharedSubscriptionIsLikeAnyOther(t *testing.T) {
	t.Parallel()
	livetest.Start(t, scripted(t, refusedCode)+"$share/g/a", durable).Fails("refused the subscription")
	broker := scripted(t, atLeastOnce, packet(1, dropsTopic, "0", false), packet(2, "a", "on", false))
	livetest.Start(t, broker+"$share/g/#?client=c", durable).Gets("on")
}

func TestALowerQoSIsNamed(t *testing.T) {
	t.Parallel()
	livetest.Start(t, scripted(t, 0)+"a", durable).Logs("only QoS 0")
}

func TestAMalformedFilterIsRefused(t *testing.T) {
	t.Parallel()
	for filter, want := range map[string]string{
		"a/b#": "whole level", "a+/b": "whole level", "#/a": "whole level", "a%00": "NUL", "a%ff": "UTF-8", "$share/g": "GROUP", "$share/+/a": "GROUP",
	} {
		livetest.Start(t, scripted(t, atLeastOnce)+filter, durable).Fails(want)
	}
}

func TestFilters(t *testing.T) {
	for topic, want := range map[string]string{
		"a": "# + a a/# +/#", "a/b": "# a/# +/# a/+ +/b a/b/#", "a/": "# a/# +/# a/+", "/b": "# +/# +/b", "a/b/c": "# a/# +/# a/b/#", "$a/b": "$a/#",
	} {
		for text := range strings.FieldsSeq("# + a a/# +/# a/+ +/b a/b/# $a/#") {
			f, err := parseFilter(text)
			livetest.Check(t, err)
			if got := f.matches(topic); got != slices.Contains(strings.Fields(want), text) {
				t.Errorf("%s matches %s: %t", text, topic, got)
			} else if got && !slices.Contains(filtersFor(topic), text) {
				t.Errorf("the filters for %s lack %s", topic, text)
			}
		}
	}
}
