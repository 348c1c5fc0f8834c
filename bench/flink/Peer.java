import java.io.IOException;
import java.io.Serializable;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.LongStream;

import org.apache.flink.api.common.serialization.SerializerConfigImpl;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.cep.nfa.NFA;
import org.apache.flink.cep.nfa.NFAState;
import org.apache.flink.cep.nfa.aftermatch.AfterMatchSkipStrategy;
import org.apache.flink.cep.nfa.compiler.NFACompiler;
import org.apache.flink.cep.nfa.sharedbuffer.SharedBuffer;
import org.apache.flink.cep.nfa.sharedbuffer.SharedBufferAccessor;
import org.apache.flink.cep.pattern.Pattern;
import org.apache.flink.cep.pattern.conditions.IterativeCondition;
import org.apache.flink.cep.pattern.conditions.SimpleCondition;

/**
 * Times Flink CEP on one workload: Peer WORKLOAD EVENTS ROUNDS PATIENCE_MS. For each round it
 * prints the events pushed, the matches, their digest, and the nanoseconds an event. A workload
 * is one of w1 to w4, or a query of floods.ceq.
 *
 * <p>It makes the calls that Flink's CepOperator makes for an event, and leaves out all that a job
 * adds: sources, shuffles, serialisation, watermarks, timers and checkpoints. Events are made
 * beforehand and never copied, and each query is offered only those that it can use.
 */
public final class Peer {
    private static final int A = 0, B = 1, C = 2, D = 3;

    /** Flink's window leaves out its boundary, and cepgen's takes it in. */
    private static final Duration WINDOW = Duration.ofMillis(30_001), FLOOD_WINDOW = Duration.ofMillis(40_001);

    /** A POJO, as Flink prefers. Its identity is its equality, which is the cheapest. */
    public static final class Event {
        public long ts, key, value;
        public int kind;
    }

    private static SimpleCondition<Event> is(int kind) {
        return SimpleCondition.of(e -> e.kind == kind);
    }

    private static List<Query> queries(String workload) {
        List<Query> queries = new ArrayList<>();
        switch (workload) {
            case "w1" -> queries.add(new Query(0, sequence(), e -> e.kind <= C, Peer::values));
            case "w2" -> queries.add(new Query(0, closure(), e -> e.kind <= C && (e.kind != B || e.value > 50), Peer::totals));
            case "w3" -> queries.add(new Query(0, negation(), e -> e.kind <= C, Peer::values));
            case "w4" -> {
                for (int i = 0; i < 100; i++) {
                    long value = i;
                    queries.add(new Query(i, sequence(), e -> e.kind < C || e.kind == C && e.value == value, Peer::values));
                }
            }
            default -> queries.add(flood(workload));
        }
        return queries;
    }

    private static Query flood(String name) {
        return switch (name) {
            case "Total" -> flood(e -> e.kind == A,
                    loopUntil((loop, e) -> loop.stream().mapToLong(a -> a.value).sum() + e.value > 1_000_000_000_000L));
            case "Distinct" -> flood(e -> e.kind == A, loopUntil((loop, e) -> LongStream.concat(
                    loop.stream().mapToLong(a -> a.value), LongStream.of(e.value)).distinct().count() > 20_000));
            case "Probes" -> flood(e -> e.kind == A || e.kind == B && e.value < 0,
                    Pattern.<Event>begin("a", AfterMatchSkipStrategy.skipPastLastEvent()).where(is(A)).times(2)
                            .followedBy("more").where(is(A)).oneOrMore().consecutive().next("last").where(is(B)));
            case "Rise" -> flood(e -> e.kind <= B,
                    first().followedBy("last").where(after("a", B, (a, e) -> e.value > a.get(0).value + 99_000)));
            case "Chain" -> new Query(0,
                    first().followedByAny("b").where(after("a", B, (a, e) -> e.value == a.get(0).value + 1))
                            .followedBy("last").where(after("b", C, (b, e) -> e.value == b.get(0).value + 1)).within(FLOOD_WINDOW),
                    e -> e.kind <= C, oncePerRun());
            case "Every" -> flood(e -> e.kind < D || e.value < 0,
                    first().followedByAny("b").where(is(B)).followedByAny("c").where(is(C)).followedByAny("last").where(is(D)));
            default -> throw new IllegalArgumentException("no workload is called " + name);
        };
    }

    private static Query flood(Predicate<Event> wanted, Pattern<Event, ?> pattern) {
        return new Query(0, pattern.within(FLOOD_WINDOW), wanted, Peer::span);
    }

    /** Flink reports every branch of a run, where cepgen's MATCH NEXT ends the run at its first match. */
    private static Columns oncePerRun() {
        Set<Event> firsts = new HashSet<>();
        return (query, match, sink) -> {
            if (firsts.add(match.get("a").get(0))) {
                span(query, match, sink);
            }
        };
    }

    /** Flink wants all that a condition refers to to be serialisable. */
    private interface Test extends Serializable {
        boolean test(List<Event> taken, Event offered);
    }

    /** A+ with a HAVING that no single event meets. Flink has no aggregates, so each test reads the loop again. */
    private static Pattern<Event, ?> loopUntil(Test having) {
        return Pattern.<Event>begin("a").where(after("a", A, (loop, e) -> !having.test(loop, e))).oneOrMore().consecutive()
                .next("last").where(after("a", A, having));
    }

    /** A condition on an event of one kind, and on those that an earlier step has taken. */
    private static IterativeCondition<Event> after(String step, int kind, Test holds) {
        return new IterativeCondition<>() {
            public boolean filter(Event e, Context<Event> context) throws Exception {
                if (e.kind != kind) {
                    return false;
                }
                List<Event> taken = new ArrayList<>();
                context.getEventsForPattern(step).forEach(taken::add);
                return holds.test(taken, e);
            }
        };
    }

    private static Pattern<Event, ?> first() {
        return Pattern.<Event>begin("a").where(is(A));
    }

    private static Pattern<Event, ?> sequence() {
        return first().followedBy("b").where(is(B)).followedBy("c").where(is(C)).within(WINDOW);
    }

    /** Without greedy and until, Flink would report every prefix of the loop too. */
    private static Pattern<Event, ?> closure() {
        return first().followedBy("b").where(is(B)).oneOrMore().greedy().until(is(C))
                .followedBy("c").where(is(C)).within(WINDOW);
    }

    private static Pattern<Event, ?> negation() {
        return first().notFollowedBy("b").where(is(B)).followedBy("c").where(is(C)).within(WINDOW);
    }

    /** What one query holds for one key: its partial matches, and the maps of its shared buffer. */
    private static final class KeyState {
        final NFAState runs;
        final List<Map<Object, Object>> maps = new ArrayList<>();

        KeyState(NFAState runs, int mapCount) {
            this.runs = runs;
            while (maps.size() < mapCount) {
                maps.add(new HashMap<>(4));
            }
        }
    }

    private static final class Query {
        final int index;
        final Predicate<Event> wanted;
        final Columns columns;
        final AfterMatchSkipStrategy skip;
        final NFA<Event> nfa;
        final SharedBuffer<Event> buffer;
        final Map<Long, KeyState> keys = new HashMap<>();
        final List<Map<String, List<Event>>> matches = new ArrayList<>();
        KeyState current;
        int mapCount;

        Query(int index, Pattern<Event, ?> pattern, Predicate<Event> wanted, Columns columns) {
            this.index = index;
            this.wanted = wanted;
            this.columns = columns;
            skip = pattern.getAfterMatchSkipStrategy();
            nfa = NFACompiler.compileFactory(pattern, false).createNFA();
            buffer = new SharedBuffer<>(store(), TypeInformation.of(Event.class).createSerializer(new SerializerConfigImpl()));
            buffer.releaseCacheStatisticsTimer(); // its thread would keep the JVM from ending
        }

        /** Stands in for a state backend. The buffer asks it for maps only, and only at the start. */
        private KeyedStateStore store() {
            return (KeyedStateStore) Proxy.newProxyInstance(
                    KeyedStateStore.class.getClassLoader(), new Class<?>[] {KeyedStateStore.class},
                    (proxy, method, args) -> {
                        if (args == null || !(args[0] instanceof MapStateDescriptor)) {
                            throw new UnsupportedOperationException(method.toString());
                        }
                        return new KeyedMap(this, mapCount++);
                    });
        }

        void push(Event e, Sink sink) throws Exception {
            current = keys.get(e.key);
            if (current == null) {
                keys.put(e.key, current = new KeyState(nfa.createInitialNFAState(), mapCount));
            }
            try (SharedBufferAccessor<Event> accessor = buffer.getAccessor()) {
                nfa.advanceTime(accessor, current.runs, e.ts, skip);
                matches.addAll(nfa.process(accessor, current.runs, e, e.ts, skip, () -> 0));
            }
            current.runs.resetStateChanged();
            current.runs.resetNewStartPartialMatch();
            matches.sort(OLDEST_FIRST);
            for (Map<String, List<Event>> match : matches) {
                columns.report(index, match, sink);
            }
            matches.clear();
        }
    }

    private interface Columns {
        void report(int query, Map<String, List<Event>> match, Sink sink);
    }

    private static void values(int query, Map<String, List<Event>> match, Sink sink) {
        sink.add(query, match.get("a").get(0).value, match.get("c").get(0).value);
    }

    private static void totals(int query, Map<String, List<Event>> match, Sink sink) {
        long sum = 0;
        for (Event b : match.get("b")) {
            sum += b.value;
        }
        sink.add(query, match.get("b").size(), sum);
    }

    private static void span(int query, Map<String, List<Event>> match, Sink sink) {
        sink.add(query, match.get("a").get(0).ts, match.get("last").get(0).ts);
    }

    private static final Comparator<Map<String, List<Event>>> OLDEST_FIRST =
            Comparator.comparingLong(match -> match.get("a").get(0).ts);

    /** One of the maps of a query's current key. */
    private record KeyedMap(Query query, int index) implements MapState<Object, Object> {
        private Map<Object, Object> map() { return query.current.maps.get(index); }
        public Object get(Object key) { return map().get(key); }
        public void put(Object key, Object value) { map().put(key, value); }
        public void putAll(Map<Object, Object> all) { map().putAll(all); }
        public void remove(Object key) { map().remove(key); }
        public boolean contains(Object key) { return map().containsKey(key); }
        public Iterable<Map.Entry<Object, Object>> entries() { return map().entrySet(); }
        public Iterable<Object> keys() { return map().keySet(); }
        public Iterable<Object> values() { return map().values(); }
        public Iterator<Map.Entry<Object, Object>> iterator() { return map().entrySet().iterator(); }
        public boolean isEmpty() { return map().isEmpty(); }
        public void clear() { map().clear(); }
    }

    /** Sums up matches as the suite's Sink does. */
    private static final class Sink {
        long matches, digest;

        void add(long query, long x, long y) {
            matches++;
            digest = digest * 1_000_003 + (query << 40) + (x << 20) + y;
        }
    }

    private static Event[] read(Path path) throws IOException {
        ByteBuffer data = ByteBuffer.wrap(Files.readAllBytes(path));
        Event[] events = new Event[data.remaining() / (3 * Long.BYTES + 1)];
        for (int i = 0; i < events.length; i++) {
            Event e = events[i] = new Event();
            e.ts = data.getLong();
            e.key = data.getLong();
            e.value = data.getLong();
            e.kind = data.get();
        }
        return events;
    }

    private static void feed(List<Query> queries, Event[] events, int from, int to, Sink sink) throws Exception {
        for (int i = from; i < to; i++) {
            for (Query query : queries) {
                if (query.wanted.test(events[i])) {
                    query.push(events[i], sink);
                }
            }
        }
    }

    /** Times the last three quarters of the events. The first fills the windows and warms the JIT. */
    private static void lap(String workload, Event[] events) throws Exception {
        List<Query> queries = queries(workload);
        Sink sink = new Sink();
        int warm = events.length / 4;
        feed(queries, events, 0, warm, sink);
        System.gc();
        long began = System.nanoTime();
        feed(queries, events, warm, events.length, sink);
        double each = (double) (System.nanoTime() - began) / (events.length - warm);
        System.out.println(events.length + " " + sink.matches + " " + sink.digest + " " + each);
    }

    /** Stops at the deadline, and times the last quarter of the events that came before it. */
    private static void floodLap(String workload, Event[] events, long deadline) throws Exception {
        List<Query> queries = queries(workload);
        Sink sink = new Sink();
        long[] clock = new long[events.length + 1];
        int pushed = 0;
        clock[0] = System.nanoTime();
        do {
            feed(queries, events, pushed, pushed + 1, sink);
            clock[++pushed] = System.nanoTime();
        } while (pushed < events.length && clock[pushed] < deadline);
        int first = pushed * 3 / 4;
        double each = (double) (clock[pushed] - clock[first]) / (pushed - first);
        System.out.println(pushed + " " + sink.matches + " " + sink.digest + " " + each);
    }

    public static void main(String[] args) throws Exception {
        Event[] events = read(Path.of(args[1]));
        int rounds = Integer.parseInt(args[2]);
        long deadline = System.nanoTime() + Long.parseLong(args[3]) * 1_000_000;
        if (!args[0].startsWith("w")) {
            floodLap(args[0], events, deadline);
            return;
        }
        do {
            lap(args[0], events);
        } while (--rounds > 0 && System.nanoTime() < deadline);
    }
}
