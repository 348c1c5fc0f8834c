package nats

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/cepgen/cepgen/host/live"
	"github.com/cepgen/cepgen/internal/livetest"
)

func TestACursorOfVersion1Resumes(t *testing.T) {
	s, stream := withStream(t, jetstream.StreamConfig{})
	s.publish("ev.a", 1, 4)
	cursor := fmt.Sprintf("stream %d 2", stream.CachedInfo().Created.Unix())
	livetest.Start(t, s.address("ev.*"), live.Settings{Cursor: cursor}).Gets("3", "4").Loses(0)
	livetest.Start(t, s.address("ev.*"), live.Settings{Cursor: "stream 1 2"}).Gets("1", "2", "3", "4").Logs("^lost 0: .*made anew")
}

func TestMessagesDroppedFromTheMiddleAreCounted(t *testing.T) {
	s, _ := withStream(t, jetstream.StreamConfig{MaxMsgsPerSubject: 8})
	s.publish("ev.first", 0, 0)
	s.publish("ev.a", 1, 10)
	// What was dropped before the first start is no loss.
	restart := livetest.Start(t, s.address("ev.>"), live.Settings{}).Gets(append([]string{"0"}, livetest.Numbers(3, 10)...)...).Loses(0).Stop()
	s.publish("ev.a", 11, 60)
	livetest.Start(t, s.address("ev.>"), restart).Gets(livetest.Numbers(53, 60)...).Loses(42)
}

func TestALossBeforeTheFirstMessageIsCounted(t *testing.T) {
	s, _ := withStream(t, jetstream.StreamConfig{MaxMsgs: 2})
	restart := livetest.Start(t, s.address("ev.*"), live.Settings{}).Logs("^up").Stop()
	s.publish("ev.a", 1, 5)
	livetest.Start(t, s.address("ev.*"), restart).Gets("4", "5").Loses(3)
}

func TestAnotherSubjectsMessagesAreNoLoss(t *testing.T) {
	s, _ := withStream(t, jetstream.StreamConfig{MaxMsgs: 3})
	s.publish("ev.a", 1, 1)
	r := livetest.Start(t, s.address("ev.a"), live.Settings{}).Logs("(?s)cannot always be known.*^up").Gets("1")
	s.publish("ev.b", 1, 10)
	s.publish("ev.a", 2, 2)
	restart := r.Gets("1", "2").Loses(0).Stop()
	s.publish("ev.b", 1, 10)
	s.publish("ev.a", 3, 3)
	livetest.Start(t, s.address("ev.a"), restart).Gets("3").Logs("13 to 20 .* cannot be known").Loses(0)
}

func TestPendingMessagesThatNeverComeAreCounted(t *testing.T) {
	s, stream := withStream(t, jetstream.StreamConfig{})
	s.publish("ev.b", 0, 0)
	s.publish("ev.a", 1, 10)
	restart := livetest.StartStalling(t, s.address("ev.a"), live.Settings{}, 1).Gets("1").Stop()
	check(t, stream.Purge(t.Context(), jetstream.WithPurgeSubject("ev.a"), jetstream.WithPurgeKeep(2)))
	livetest.Start(t, s.address("ev.a"), restart).Gets("9", "10").Loses(7)
}

// As after a power cut, or from a backup.
func TestAStreamThatLostItsEndIsNeitherReplayedNorSkipped(t *testing.T) {
	t.Parallel()
	for _, last := range []int{12, 30} {
		store, backup := t.TempDir(), t.TempDir()
		s := startServer(t, server.Options{JetStream: true, StoreDir: store})
		s.create(jetstream.StreamConfig{})
		s.publish("ev.a", 1, 5)
		s.stop()
		check(t, os.CopyFS(backup, os.DirFS(store)))
		s = startServer(t, server.Options{JetStream: true, StoreDir: store})
		s.publish("ev.a", 6, 10)
		restart := livetest.Start(t, s.address("ev.*"), live.Settings{}).Gets(livetest.Numbers(1, 10)...).Stop()
		s = startServer(t, server.Options{JetStream: true, StoreDir: backup})
		s.publish("ev.a", 11, last)
		livetest.Start(t, s.address("ev.*"), restart).Gets(livetest.Numbers(11, last)...).Logs("^lost 0: .*from 6 on")
	}
}

func TestABacklogIsReadOnceOverRestarts(t *testing.T) {
	s, _ := withStream(t, jetstream.StreamConfig{})
	for n := 1; n <= 600; n++ {
		s.publish("ev.a", n, n)
		s.publish("ev.b", n, n)
	}
	var restart live.Settings
	for part := range slices.Chunk(livetest.Numbers(1, 600), 300) {
		restart = livetest.StartStalling(t, s.address("ev.a"), restart, len(part)).Gets(part...).Loses(0).Stop()
	}
}

func TestASourceThatCannotWorkEnds(t *testing.T) {
	s, _ := withStream(t, jetstream.StreamConfig{Retention: jetstream.WorkQueuePolicy})
	livetest.Start(t, s.address("ev.a"), live.Settings{}).Fails("work queue")
	check(t, s.js.DeleteStream(t.Context(), "S"))
	livetest.Start(t, s.address("ev.a"), live.Settings{}).Fails("not found")
	s.create(jetstream.StreamConfig{})
	livetest.Start(t, s.address("other"), live.Settings{}).Fails("does not take this subject")
	livetest.Start(t, startServer(t, server.Options{}).address("ev.a"), live.Settings{}).Fails("JetStream")
}
