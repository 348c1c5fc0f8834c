package mqtt

// A broker repeats itself in two ways, and the cursor holds what tells a repeat from news.
//
// A message that lacks its acknowledgement comes again, marked as a duplicate. It was taken before if it
// equals the latest message with its packet id.
//
// The retained messages come again with every subscription. They are news the first time, and a kill may
// fall among them. So until they have all come, the cursor lists the topics that have had a message.

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"hash/fnv"
	"slices"
	"strings"

	paho "github.com/eclipse/paho.mqtt.golang"
)

// maxRecent is well above the number of messages that brokers leave unacknowledged by default.
const maxRecent = 1024

// cursor is what a restart must know of the session. Its lists are only appended to, so a copy stays as it is.
type cursor struct {
	drops         int64  // the broker's count, or -1
	seen          hashes // of the latest messages: the packet id, and a checksum in the lower half
	takesRetained bool
	topics        hashes
}

func identify(m paho.Message, topic string) uint64 {
	return uint64(m.MessageID())<<32 | uint64(crc32.Update(crc32.ChecksumIEEE([]byte(topic)), crc32.IEEETable, m.Payload()))
}

func hashTopic(m paho.Message) uint64 {
	hash := fnv.New64a()
	hash.Write([]byte(m.Topic()))
	return hash.Sum64()
}

func (s *subscriber) isNew(m paho.Message) bool {
	if m.Retained() {
		return s.takesRetained && !s.topicSet[hashTopic(m)]
	}
	if m.Duplicate() {
		for _, id := range slices.Backward(s.seen) {
			if id>>32 == uint64(m.MessageID()) {
				return id != identify(m, m.Topic()) && id != identify(m, "") // version 1 left the topic out
			}
		}
	}
	return true
}

// remember notes a message that is taken, and reports whether that changed the cursor.
func (s *subscriber) remember(m paho.Message) (changed bool) {
	if s.takesRetained {
		if topic := hashTopic(m); !s.topicSet[topic] {
			s.topics, s.topicSet[topic], changed = append(s.topics, topic), true, true
		}
	}
	if m.Qos() > 0 {
		s.seen, changed = append(s.seen[max(len(s.seen)+1-maxRecent, 0):], identify(m, m.Topic())), true
	}
	return changed
}

const topicsMark = " retained "

func (c cursor) String() string {
	text := fmt.Sprintf("session %d %s", c.drops, c.seen)
	if c.takesRetained {
		text += topicsMark + c.topics.String()
	}
	return text
}

// parseCursor takes the empty text too. It meets no other faults, since a checkpoint has a checksum.
func parseCursor(text string) cursor {
	session, topics, takesRetained := strings.Cut(text, topicsMark)
	c := cursor{drops: -1, takesRetained: takesRetained || text == "", topics: parseHashes(topics)}
	var seen string
	_, _ = fmt.Sscanf(session, "session %d %s", &c.drops, &seen)
	c.seen = parseHashes(seen)
	return c
}

type hashes []uint64

func (h hashes) String() string {
	var data []byte
	for _, hash := range h {
		data = binary.LittleEndian.AppendUint64(data, hash)
	}
	return base64.StdEncoding.EncodeToString(data)
}

func parseHashes(text string) (h hashes) {
	for data, _ := base64.StdEncoding.DecodeString(text); len(data) >= 8; data = data[8:] {
		h = append(h, binary.LittleEndian.Uint64(data))
	}
	return h
}
