package mqtt

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"slices"
	"sync"

	paho "github.com/eclipse/paho.mqtt.golang"
)

// acknowledger sends acknowledgements in order, without making the run loop wait for the network.
type acknowledger struct {
	mutex   sync.Mutex
	queue   []paho.Message
	sending sync.Mutex
}

func (a *acknowledger) add(m paho.Message) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.queue = append(a.queue, m); len(a.queue) == 1 {
		go a.wait()
	}
}

// wait sends all that are queued.
func (a *acknowledger) wait() {
	a.sending.Lock()
	defer a.sending.Unlock()
	a.mutex.Lock()
	queue := a.queue
	a.queue = nil
	a.mutex.Unlock()
	for _, m := range queue {
		m.Ack()
	}
}

// recent identifies the latest messages, so that one is known when the broker sends it again for
// lack of an acknowledgement. Adding to it leaves earlier copies as they are.
type recent []uint64

// maxRecent is well above the number of messages that brokers leave unacknowledged by default.
const maxRecent = 1024

func identify(m paho.Message) uint64 {
	return uint64(m.MessageID())<<32 | uint64(crc32.ChecksumIEEE(m.Payload()))
}

func (r recent) has(m paho.Message) bool { return slices.Contains(r, identify(m)) }

func (r recent) with(m paho.Message) recent {
	return append(r[max(len(r)+1-maxRecent, 0):], identify(m))
}

// cursor is what a restart must know of the session.
type cursor struct {
	drops int64 // the broker's count, or -1
	seen  recent
}

func (c cursor) String() string {
	var data []byte
	for _, id := range c.seen {
		data = binary.LittleEndian.AppendUint64(data, id)
	}
	return fmt.Sprintf("session %d %s", c.drops, base64.StdEncoding.EncodeToString(data))
}

// parseCursor takes the empty text too. It meets no other faults, since a checkpoint has a checksum.
func parseCursor(text string) cursor {
	c := cursor{drops: -1}
	var encoded string
	_, _ = fmt.Sscanf(text, "session %d %s", &c.drops, &encoded)
	for data, _ := base64.StdEncoding.DecodeString(encoded); len(data) >= 8; data = data[8:] {
		c.seen = append(c.seen, binary.LittleEndian.Uint64(data))
	}
	return c
}
