package mqtt

import (
	"encoding/base64"
	"encoding/binary"
	"hash/crc32"
	"slices"
	"strings"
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

const cursorPrefix = "session "

func identify(m paho.Message) uint64 {
	return uint64(m.MessageID())<<32 | uint64(crc32.ChecksumIEEE(m.Payload()))
}

func (r recent) has(m paho.Message) bool { return slices.Contains(r, identify(m)) }

func (r recent) with(m paho.Message) recent {
	return append(r[max(len(r)+1-maxRecent, 0):], identify(m))
}

func (r recent) String() string {
	var data []byte
	for _, id := range r {
		data = binary.LittleEndian.AppendUint64(data, id)
	}
	return cursorPrefix + base64.StdEncoding.EncodeToString(data)
}

func parseRecent(cursor string) (r recent) {
	data, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(cursor, cursorPrefix)) // the checkpoint has a checksum
	for ; len(data) >= 8; data = data[8:] {
		r = append(r, binary.LittleEndian.Uint64(data))
	}
	return r
}
