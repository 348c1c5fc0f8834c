//go:build long && unix

package main

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/rand"
	"fmt"
	mathrand "math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/sasl/plain"

	"github.com/cepgen/cepgen/internal/kafkatest"
)

// kafkaFolder builds the program first, so that no broker waits for that.
func kafkaFolder(t *testing.T) folder {
	t.Parallel()
	f := newFolder(t)
	f.liveProgram()
	return f
}

// spread writes the events of some of nth's matches to the partitions in turn, so that no match is within one.
func spread(topic *kafkatest.Topic, from, to int, partitions ...int) {
	var records []*kgo.Record
	for n := from; n < to; n++ {
		for i, line := range slices.Collect(strings.Lines(nthInput(n))) {
			records = append(records, topic.Records(partitions[(n+i)%len(partitions)], line)...)
		}
	}
	topic.Produce(nil, records...)
}

func firstInputs(count int) string {
	var all strings.Builder
	for n := range count {
		all.WriteString(nthInput(n))
	}
	return all.String()
}

func (f folder) kcat(topic *kafkatest.Topic, input string, args ...string) string {
	f.Helper()
	if _, err := exec.LookPath("kcat"); err != nil {
		f.Skip("kcat is not installed")
	}
	cmd := f.program("kcat", append(args, "-b", topic.Brokers, "-t", topic.Name)...)
	cmd.Stdin = strings.NewReader(input)
	return f.finish(cmd).exits(0).stdout
}

// awaits waits until a topic has so many committed records.
func (d *daemon) awaits(r *kafkatest.Reader, count int) {
	d.Helper()
	d.until(fmt.Sprint(count, " records"), func() bool { return r.Poll(20*time.Millisecond) >= count })
}

// sends is awaits, and returns all the records, a line each.
func (d *daemon) sends(r *kafkatest.Reader, count int) string {
	d.Helper()
	d.awaits(r, count)
	var lines strings.Builder
	for _, record := range r.Records {
		fmt.Fprintf(&lines, "%s\n", record.Value)
	}
	return lines.String()
}

func (f folder) same(got, want string) {
	f.Helper()
	f.agrees(got, want, 0)
}

func TestKafkaMergesABacklogAndCommitsItsOffsets(t *testing.T) {
	f, in := kafkaFolder(t), kafkatest.New(t).NewTopic(5)
	spread(in, 0, 3000, 3)
	spread(in, 3000, 60_000, 0, 1, 2) // more than a fetch holds; 3 has long been idle, and 4 is empty
	group := "lag-" + rand.Text()
	args := []string{in.Address() + "?group=" + group, "--state=state", "--out=out", "--checkpoint-every=1h"}
	d := f.launch(args...)
	d.writes("out", nthMatch(59_999))
	if got := in.Committed(group); slices.Max(got) > 0 {
		t.Errorf("the group has %v before any checkpoint does", got)
	}
	d.end(syscall.SIGTERM).exits(0, "120000 events, 60000 matches, 0 bad, 0 late")
	if got, want := in.Committed(group), []int64{38_000, 38_000, 38_000, 6000, 0}; !slices.Equal(got, want) {
		t.Errorf("the group has %v, want %v", got, want)
	}

	// The same topic, through another list of brokers, with a partition that is added while it is read.
	args[0] = strings.Replace(in.Address(), "//", "//"+strings.Split(in.Brokers, ",")[0]+",", 1)
	d = f.launch(args...)
	d.says("connected")
	in.Grow(6)
	spread(in, 60_000, 60_100, 0, 1, 2, 3, 4, 5)
	d.writes("out", nthMatch(60_099))
	d.end(syscall.SIGTERM).exits(0, "200 events, 100 matches, 0 bad, 0 late")
	f.same(f.read("out"), firstMatches(60_100))
}

func TestKafkaWaitsForAPartitionThatLags(t *testing.T) {
	f, in := kafkaFolder(t), kafkatest.NewFake(t, nil).NewTopic(3)
	end := in.Transaction(in.Client(kgo.TransactionalID("slow")), in.Records(0, a(1, "x", 0))...)
	in.Write(1, b(2, "x", 0), a(2001, "x", 1))
	in.Write(2, b(2002, "x", 1))
	away := in.Fake.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Fetch}, Partitions: []int32{1}, Err: kerr.NotLeaderForPartition, Count: -1})
	d := f.launch(in.Address(), "--idle=100ms")
	d.says("NOT_LEADER.*trying again")
	away.Remove()
	d.says("(?s)trying again.*connected")
	time.Sleep(time.Second) // ten times as long as an idle partition is waited for
	end(true)
	d.prints(nthMatch(1))
	in.Fake.ShufflePartitionLeaders()
	in.Write(0, nthInput(60))
	d.prints(nthMatch(60))
	d.end(syscall.SIGTERM).exits(0, "6 events, 3 matches, 0 bad, 0 late")
}

func TestKafkaGivesOnlyCommittedRecords(t *testing.T) {
	f, in := kafkaFolder(t), kafkatest.New(t).NewTopic(1, "cleanup.policy=compact")
	client, keys := in.Client(kgo.TransactionalID(in.Name)), 0
	keyed := func(texts ...string) []*kgo.Record {
		records := in.Records(0, texts...)
		for _, r := range records {
			if keys++; len(r.Value) == 0 {
				r.Value = nil
			}
			r.Key = fmt.Append(nil, keys)
		}
		return records
	}
	for n := range 6 {
		in.Transaction(client, keyed(a(2000*n+1, "x", 99))...)(false)
		in.Transaction(client, keyed(a(2000*n+1, "x", n), "", b(2000*n+2, "x", n))...)(true)
	}
	if in.Fake != nil {
		replaced := keyed(a(12_001, "x", 6), a(12_001, "x", 99), b(12_002, "x", 6), "")
		replaced[3].Key = replaced[1].Key
		in.Produce(nil, replaced...)
		in.Produce(nil, keyed("")...)
		in.Fake.Compact()
	} else {
		in.Produce(nil, keyed(nthInput(6))...)
	}
	in.Transaction(client, keyed(nthInput(7))...)
	d := f.launch(in.Address())
	d.prints(nthMatch(6))
	d.end(syscall.SIGTERM).exits(0, "14 events, 7 matches, 0 bad, 0 late, 0 passed").prints(firstMatches(7))
}

func TestKafkaRecordsHaveAnyFormatAndBadOnesAreNamed(t *testing.T) {
	f, in := kafkaFolder(t), kafkatest.New(t).NewTopic(2)
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	fmt.Fprint(packer, nthInput(3))
	f.check(packer.Close())
	in.Write(1, `{"type":"A",`, a(1, "x", 0), `{"type":"A","ts":"soon"}`, b(2, "x", 0), `{"type":"A","k":"`)
	d := f.launch(in.Address(), "--rejects=rejects", "--max-record-size=1000")
	d.says("offset 4")
	in.Write(1, "type,ts,k,n\nA,2001,x,1\nB,2002,x,1", `<A ts="4001" k="x" n="2"/>`, strings.ReplaceAll(b(4002, "x", 2), ",", ",\n"))
	in.Produce(nil, &kgo.Record{Topic: in.Name, Partition: 1, Value: packed.Bytes()})
	in.Write(1, "\x08\x96\x01\x00\xff", a(8001, strings.Repeat("x", 1000), 4), a(1, "x", 0), nthInput(4))
	d.prints(nthMatch(4))
	name := in.Address() + " partition 1"
	d.end(syscall.SIGTERM).exits(1, name+" offset 0: ", name+" offset 2: .*soon", "offset 9: ", "offset 10: .*limit", "offset 11: late", "5 bad, 1 late").prints(firstMatches(5))
	for _, want := range []string{`{"input":"` + name + `","line":2,"reason":"bad"`, `"record":"{\"type\":\"A\",\"k\":\""}`, `"record":"{\"type\":\"A\","}`} {
		if !strings.Contains(f.read("rejects"), want) {
			t.Errorf("the rejects lack %s:\n%s", want, f.read("rejects"))
		}
	}
}

func TestKafkaLossesAreReported(t *testing.T) {
	f, in := kafkaFolder(t), kafkatest.New(t).NewTopic(2)
	run := func(last int) outcome {
		d := f.launch(in.Address(), "--state=state", "--idle=200ms")
		d.prints(nthMatch(last))
		return d.end(syscall.SIGTERM)
	}
	spread(in, 0, 10, 1)
	in.Expire(1, 4)
	run(9).exits(0, "8 matches") // what was gone before the first start is no loss
	spread(in, 10, 20, 1)
	in.Expire(1, 26)
	run(19).exits(1, "partition 1: lost 6 messages: retention removed the offsets 20 to 25", "7 matches")

	in.Delete()
	f.launch(in.Address(), "--state=state").end(0).exits(2, in.Name+": the topic does not exist")
	in.Create(2)
	spread(in, 20, 50, 1) // past the place in the checkpoint
	run(49).exits(1, "the topic was made anew", "30 matches")

	d := f.launch(in.Address(), "--state=state", "--idle=200ms")
	d.says("connected")
	in.Delete()
	d.says("does not exist; trying again")
	in.Create(1)
	spread(in, 500, 510, 0)
	d.prints(nthMatch(509))
	d.end(syscall.SIGTERM).exits(1, "the topic was made anew", "10 matches")
}

// kfake cannot cut a log back, so the checkpoint is made on a copy of its data that has gone further.
func TestKafkaNoticesALogThatWasCutBack(t *testing.T) {
	f := kafkaFolder(t)
	open := func(dir string) *kafkatest.Topic {
		options := []kfake.Opt{kfake.NumBrokers(2), kfake.DataDir(f.path(dir))}
		return &kafkatest.Topic{Cluster: kafkatest.NewFake(t, options), Name: "in"}
	}
	run := func(in *kafkatest.Topic, last int) outcome {
		d := f.launch(in.Address(), "--state=state")
		d.prints(nthMatch(last))
		return d.end(syscall.SIGTERM)
	}
	in := open("first")
	in.Create(1)
	spread(in, 0, 5, 0)
	in.Fake.Close()
	for _, dir := range []string{"diverged", "short"} {
		f.check(os.CopyFS(f.path(dir), os.DirFS(f.path("first"))))
	}
	in = open("first")
	spread(in, 5, 10, 0)
	run(in, 9).exits(0)
	saved := f.read("state")

	in = open("diverged")
	f.check(in.Fake.MoveTopicPartition("in", 0, 1-in.Fake.LeaderFor("in", 0)))
	spread(in, 20, 30, 0)
	run(in, 29).exits(1, "cut back from offset 20 to 10", "10 matches, 0 bad, 0 late")

	f.write("state", saved)
	in = open("short")
	spread(in, 20, 22, 0)
	run(in, 21).exits(1, "not the one that was read up to offset 20", "2 matches, 0 bad, 10 late")
}

func TestKafkaTLSAndSASL(t *testing.T) {
	f := kafkaFolder(t)
	config := f.certify()
	options := []kfake.Opt{
		kfake.NumBrokers(1), kfake.TLS(config), kfake.EnableSASL(), kfake.EnableACLs(), kfake.SeedTopics(1, "in", "out"),
		kfake.Superuser("PLAIN", "plain", hunter2), kfake.Superuser("SCRAM-SHA-256", "scram-sha-256", hunter2), kfake.Superuser("SCRAM-SHA-512", "scram-sha-512", hunter2),
		kfake.User("PLAIN", "guest", hunter2, kfake.ACL{Resource: kmsg.ACLResourceTypeTopic, Name: "*", Pattern: kmsg.ACLResourcePatternTypeLiteral, Operation: kmsg.ACLOperationDescribe, Allow: true}),
	}
	in := &kafkatest.Topic{Cluster: kafkatest.NewFake(t, options, kgo.DialTLSConfig(config), kgo.SASL(plain.Auth{User: "plain", Pass: hunter2}.AsMechanism())), Name: "in"}
	address := func(user, password, rest string) string {
		return fmt.Sprintf("kafkas://%s:%s@%s/%s", user, password, in.Brokers, rest)
	}
	refusals := map[*daemon]string{}
	for complaint, args := range map[string][]string{
		"at the SASL login; check the user":  {address("plain", "not"+hunter2, "in"), "--tls-ca=cert.pem"},
		"--out: .*at the SASL login":         {"--live", "--out", address("scram-sha-512", "not"+hunter2, "out?sasl=scram-sha-512"), "--tls-ca=cert.pem"},
		"certificate":                        {address("plain", hunter2, "in")},
		"with TLS needs kafkas://":           {"kafka://" + in.Brokers + "/in"},
		"with SASL user:password@":           {"kafkas://" + in.Brokers + "/in", "--tls-ca=cert.pem"},
		"TOPIC_AUTHORIZATION_FAILED":         {address("guest", hunter2, "in"), "--tls-ca=cert.pem"},
		"Write on the transactional id":      {"--live", "--out", address("guest", hunter2, "out"), "--tls-ca=cert.pem"},
		"--out: .*the topic does not exist":  {"--live", "--out", address("plain", hunter2, "absent"), "--tls-ca=cert.pem"},
		"the option sasl takes plain":        {address("plain", hunter2, "in?sasl=gssapi")},
		"it takes group, start, sasl":        {address("plain", hunter2, "in?password="+hunter2)},
		"name one topic":                     {address("plain", hunter2, "")},
		"a kafka:// address is malformed":    {"kafka://ann:" + hunter2 + "@" + in.Brokers + ",/in"},
		"the option start takes earliest or": {address("plain", hunter2, "in?start=7")},
	} {
		refusals[f.launch(args...)] = complaint
	}
	out := (&kafkatest.Topic{Cluster: in.Cluster, Name: "out"}).Reader()
	for n, user := range []string{"plain", "scram-sha-256", "scram-sha-512"} {
		spread(in, n, n+1, 0)
		d := f.launch(address(user, hunter2, "in?group=g&sasl="+user), "--out", address(user, hunter2, "out?sasl="+user), "--tls-ca=cert.pem", "--state=state", "--metrics=0")
		f.same(d.sends(out, n+1), firstMatches(n+1))
		page := d.answers(d.says(`metrics at (\S+)`), "", 200, `cepgen_source_up\{source="kafkas://[^@]*/in"`)
		d.end(syscall.SIGTERM).exits(0).keepsSecrets(page, f.read("state"))
	}
	for d, complaint := range refusals {
		d.end(0).exits(2, complaint).keepsSecrets()
	}
}

func TestKafkaOutlastsItsBrokers(t *testing.T) {
	f := kafkaFolder(t)
	options := []kfake.Opt{kfake.Ports(f.vacantPort()), kfake.DataDir(f.path("data"))}
	c := kafkatest.NewFake(t, options)
	in, out := c.NewTopic(2), c.NewTopic(1)
	c.Fake.Close()
	d := f.launch(in.Address(), "--out", out.Address(), "--state=state")
	for round := range 2 {
		d.until("a failure", func() bool { return strings.Count(d.stderr.String(), "trying again") > round })
		c = kafkatest.NewFake(t, options)
		in.Cluster, out.Cluster = c, c
		spread(in, 10*round, 10*round+10, 0, 1)
		f.same(d.sends(out.Reader(), 10*round+10), firstMatches(10*round+10))
		if round == 0 {
			c.Fake.Close()
		}
	}
	d.end(syscall.SIGTERM).exits(0, "20 matches, 0 bad, 0 late")
}

func TestKafkaStartsAtTheLatestOffsetIfAsked(t *testing.T) {
	f, in := kafkaFolder(t), kafkatest.New(t).NewTopic(1)
	spread(in, 0, 5, 0)
	args := []string{in.Address() + "?start=latest", "--state=state"}
	d := f.launch(args...)
	d.writes("state", " 10 -1")
	d.end(syscall.SIGKILL)
	in.Grow(2)
	spread(in, 5, 6, 0, 1)
	d = f.launch(args...)
	d.prints(nthMatch(5))
	d.end(syscall.SIGTERM).exits(0).prints(nthMatch(5))
}

// kcat writes the events and reads the matches. The runs are begun by a program that knows nothing of keys.
func TestKafkaKeysAreThoseOfTheQueries(t *testing.T) {
	t.Parallel()
	f, c, rules := newFolder(t), kafkatest.New(t), absolute("testdata/keys.ceq")
	in, out := c.NewTopic(1), c.NewTopic(4)
	const name = `Ann "of a long name"`
	f.kcat(in, a(1, name, 7), "-P", "-z", "snappy")
	f.write("old.jsonl", a(0, "Bob", 5))
	f.cepgen("run", rules, "old.jsonl", "--state=state").exits(0)
	run := f.command("run", rules, in.Address(), "--state=state", "--out", out.Address())
	run.Env = append(run.Env, "GOPROXY=off")
	f.kcat(in, b(2, name, 7)+event("C", 3, "Cy", 8)+b(5000, "end", 0), "-P", "-z", "gzip")
	d := f.background(run)
	d.until("the build", func() bool { return strings.Contains(d.stderr.String(), "connected") })
	want := []string{
		"query=Absent Bob", "query=Absent " + name, "query=Computed ", "query=Computed " + strings.ToLower(name),
		"query=Either 5", "query=Either 7", "query=Either 8", "query=Last " + name, "query=None NULL", "query=None NULL",
		`query=Parts ["Ann \"of a long name\"",7]`, "query=Whole " + name,
	}
	if got := d.sends(out.Reader(), len(want)); !strings.Contains(got, `{"query":"Last","start":"1970-01-01T00:00:00.001Z","end":"1970-01-01T00:00:00.002Z","match":{"n":7}}`+"\n") {
		t.Errorf("the matches are\n%s", got)
	}
	d.end(syscall.SIGTERM).exits(0)
	var got []string
	for line := range strings.Lines(f.kcat(out, "", "-C", "-e", "-q", "-f", `%K %h %k\n`, "-X", "isolation.level=read_committed")) {
		size, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		got = append(got, rest+map[string]string{"-1": "NULL"}[size])
	}
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Errorf("the keys are\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestKafkaTakesEachMatchOnceWhateverBecomesOfACommit(t *testing.T) {
	f, out := kafkaFolder(t), kafkatest.NewFake(t, nil).NewTopic(1)
	reader, count := out.Reader(), 0
	args := []string{"follow:in", "--out", out.Address(), "--state=state", "--checkpoint-every=1h"}
	more := func() {
		f.appendTo("in", nthInput(count))
		count++
	}
	has := func(d *daemon) { f.same(d.sends(reader, count), firstMatches(count)) }

	// The checkpoint is written, and the commit is not.
	var asked atomic.Bool
	d := f.launch(args...)
	d.writes("state", "identity")
	out.Fake.ControlKey(kmsg.EndTxn.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		asked.Store(true)
		return nil, nil, true
	})
	more()
	d.until("a commit", asked.Load)
	d.end(syscall.SIGKILL)
	d = f.launch(args...)
	has(d)

	// The commit is written, and no checkpoint after it.
	d.end(syscall.SIGKILL)
	older := f.read("state")
	more()
	d = f.launch(args...)
	has(d)

	// Answers say that a commit has failed, truly or not.
	for _, fault := range []kfake.Fault{
		{Keys: []kmsg.Key{kmsg.EndTxn}, Err: kerr.UnknownServerError}, {Keys: []kmsg.Key{kmsg.TxnOffsetCommit}, Err: kerr.RequestTimedOut},
		{Keys: []kmsg.Key{kmsg.Produce}, Err: kerr.NotEnoughReplicasAfterAppend}, {Keys: []kmsg.Key{kmsg.AddOffsetsToTxn}, Err: kerr.ConcurrentTransactions},
	} {
		out.Fake.Fault(fault)
		more()
		has(d)
	}
	other := out.Client()
	out.Fake.ControlKey(kmsg.EndTxn.Int16(), func(r kmsg.Request) (kmsg.Response, error, bool) {
		if !asked.Swap(false) { // the request below
			return nil, nil, false
		}
		out.Fake.SleepControl(func() { other.Request(t.Context(), new(*r.(*kmsg.EndTxnRequest))) })
		answer := r.ResponseKind().(*kmsg.EndTxnResponse)
		answer.ErrorCode = kerr.UnknownServerError.Code
		return answer, nil, true
	})
	more()
	has(d)
	d.until("the answer", func() bool { return strings.Count(d.stderr.String(), "sending matches again") == 3 })

	// A second process starts from an older copy of the state file, and fences the first.
	f.write("copy", older)
	second := f.launch(append(args, "--state=copy")...)
	second.says("a later copy of the state file has sent the matches up to number 7")
	more()
	d.end(0).exits(2, "another process has taken over")
	has(second)
	second.end(syscall.SIGTERM).exits(0)
	if reader.Poll(200*time.Millisecond) != count {
		t.Errorf("the topic has %d matches, want %d", len(reader.Records), count)
	}
}

func TestKafkaRefusesAMatchAndTakesTheOthers(t *testing.T) {
	f := kafkaFolder(t)
	var large string // even when it is compressed
	for range 400 {
		large += rand.Text()
	}
	f.write("in", nthInput(0)+nthInput(1)+a(3001, large, 0)+b(3002, large, 0)+nthInput(2)+nthInput(3))
	for _, knowsLimit := range []bool{true, false} {
		c := kafkatest.New(t)
		if !knowsLimit {
			c = kafkatest.NewFake(t, nil)
			c.Fake.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.DescribeConfigs}, Err: kerr.TopicAuthorizationFailed, Count: -1})
		}
		out := c.NewTopic(1, "max.message.bytes=4000")
		args := []string{"in", "--out", out.Address(), fmt.Sprint("--state=", knowsLimit)}
		f.launch(args...).end(0).exits(2, "MESSAGE_TOO_LARGE.*with --rejects")
		d := f.launch(append(args, "--rejects=rejects")...)
		d.end(0).exits(1, "match 3, of Pair, was refused")
		f.same(d.sends(out.Reader(), 4), firstMatches(4))
		if got := f.read("rejects"); strings.Count(got, `"reason":"undelivered"`) != 1 || !strings.Contains(got, large) {
			t.Errorf("the rejects are %.300s", got)
		}
		f.check(os.Remove(f.path("rejects")))
	}
}

func TestKafkaOutputNeedsNoStateFile(t *testing.T) {
	f, out := kafkaFolder(t), kafkatest.New(t).NewTopic(1)
	f.write("in", firstInputs(30_000))
	d := f.launch("in", "--out", out.Address(), "--workers=4")
	d.end(0).exits(0, "30000 matches")
	reader := out.Reader()
	if f.same(d.sends(reader, 30_000), firstMatches(30_000)); string(reader.Records[0].Key) != "x" {
		t.Errorf("the key is %q", reader.Records[0].Key)
	}
}

func TestKafkaSurvivesChangesOfRules(t *testing.T) {
	t.Parallel()
	for _, state := range []string{"--state=state", "--state="} {
		t.Run(state, func(t *testing.T) {
			t.Parallel()
			f, c := newFolder(t), kafkatest.New(t)
			in, out := c.NewTopic(3), c.NewTopic(1)
			d, reader := f.launchVersioned(in.Address(), "--out", out.Address(), state), out.Reader()
			const rounds, each = 4, 10_000 // and two matches for each
			for round := range rounds {
				spread(in, round*each, (round+1)*each, 0, 1, 2)
				d.awaits(reader, 2*round*each+1)
				d.change()
			}
			d.awaits(reader, 2*rounds*each)
			d.end(syscall.SIGTERM).exits(0, fmt.Sprint(2*rounds*each, " matches, 0 bad, 0 late"))
			reader.Poll(200 * time.Millisecond)
			f.write("in", firstInputs(rounds*each))
			f.agrees(d.sends(reader, 0), f.finish(f.program(f.versionProgram(1), "in")).exits(0).stdout, rounds-1)
		})
	}
}

// Many events share a time, so one that is taken twice is seldom late. The output is compared partition by partition.
func TestRandomKillsBetweenKafkaTopics(t *testing.T) {
	f, c := kafkaFolder(t), kafkatest.New(t)
	in, out, whole := c.NewTopic(4), c.NewTopic(3), c.NewTopic(3)
	const each = 5000 // matches between two kills
	pairs, dice := 0, mathrand.New(mathrand.NewPCG(3, 4))
	writeMore := func() {
		var records []*kgo.Record
		for end := pairs + each; pairs < end; pairs++ {
			at, key := 2*(pairs/50), fmt.Sprint(pairs%50)
			if first, second := a(at, key, pairs), b(at+1, key, pairs); pairs%5 == 0 {
				records = append(records, in.Records(dice.IntN(3), first+a(at, "un"+key, pairs))...)
				records = append(records, in.Records(dice.IntN(3), second)...)
			} else {
				records = append(append(records, in.Records(dice.IntN(3), first)...), in.Records(dice.IntN(3), second)...)
			}
			if pairs%50 == 49 { // each partition is in order
				slices.SortStableFunc(records[len(records)-100:], func(x, y *kgo.Record) int { return bytes.Compare(x.Value[:10], y.Value[:10]) })
			}
		}
		in.Produce(nil, records...)
	}
	args := []string{in.Address() + "?group=" + in.Name, "--out", out.Address(), "--state=state", "--checkpoint-every=1ms", "--idle=1s"}
	open := 0
	for range *kills {
		writeMore()
		// One kill in five falls in the start. The others come a random time after the output has grown by more than an abort.
		grown, d := out.End(false)+int64(out.Partitions), f.launch(args...)
		if dice.IntN(5) > 0 {
			d.until("a match", func() bool { return out.End(false) > grown })
		}
		time.Sleep(time.Duration(dice.Int64N(int64(40 * time.Millisecond))))
		if d.end(syscall.SIGKILL); out.End(true) < out.End(false) {
			open++
		}
	}
	writeMore()
	byPartition := func(r *kafkatest.Reader, args ...string) (lines string) {
		d := f.launch(args...)
		for count := 0; count < pairs; count += each {
			d.awaits(r, count+each)
		}
		d.end(syscall.SIGTERM).exits(0, fmt.Sprintf("%d events, %d matches, 0 bad, 0 late", 2*pairs+pairs/5, pairs))
		r.Poll(200 * time.Millisecond)
		slices.SortStableFunc(r.Records, func(x, y *kgo.Record) int { return cmp.Compare(x.Partition, y.Partition) })
		for _, record := range r.Records {
			record.Value = fmt.Appendf(nil, "%d %s %s", record.Partition, record.Key, record.Value)
		}
		return d.sends(r, pairs)
	}
	f.same(byPartition(out.Reader(), args...), byPartition(whole.Reader(), in.Address(), "--out", whole.Address()))
	t.Logf("%d kills, %d within a transaction; %d matches", *kills, open, pairs)
}
