// Package nfa turns a checked program into one automaton. It decides what the queries share, what a
// run stores, and which strategy matches each part. Package plan then says what each event does.
//
// # Glossary
//
//	step       takes one event into a variable
//	predicate  a condition on one event alone; a step's predicates are its filter
//	cond       a condition that also reads what a thread holds
//	place      a state: where a thread rests after a step
//	edge       one way to take a step from a place
//	gate       a condition on a thread's place, counters and gaps, and not on its events
//	exit       a way from a place to the end of one query's pattern
//	region     a part of a pattern in which a thread is at one place: all of it, or an operand of AND
//	gap        the stretch between two steps that a NOT guards
//	run        a match in progress, from one first event
//	thread     one way in which a run's events fit the pattern
//	slot       one value that a thread stores
//	family     queries that start alike, so that one run serves them all; each is a member
//	key space  a table of keys, and the families that keep their runs in it
//	side       one way to compute an event's key
//	tier       the runs on which one window will close, by age
//	stage      in a queue, the runs of one key that are at one place
//	node       in a graph, a run's first thread or an event that threads may take
//	memo       what a key remembers apart from its runs
//	strategy   how a family's runs are stored and advanced
//
// # One query, from text to plan
//
//	QUERY Takeover
//	PATTERN Login(NOT ok) f{3,} ; Transfer t
//	BY user
//	WHERE t.amount > 1000
//	WITHIN 10m
//	RETURN t.user, count(f) AS failures
//
// The compiler has put the term of WHERE on t. Both conditions read only the event at hand, so both
// are predicates (predicates.go). The query is a family of one (merge.go), in a key space by user
// (keys.go). Its steps give three places (construct.go), and f{3,} is a loop with a counter:
//
//	state 0 (start)
//	  Login(NOT ok) -> 1 (after f)
//	state 1 (after f)
//	  Login(NOT ok) -> 1 (after f)
//	  Transfer(amount > 1000.0) -> 2 (after t) if rounds#1 >= 3
//	state 2 (after t)
//	  completes Takeover
//
// Only the last event can be t, so its columns are read from that event (results.go), and a thread
// stores just the counter and count(f) (reads.go). No event fits two steps, and every failed login
// moves all runs alike, so the strategy is a queue (queue.go): both slots become totals of the key.
// The window reports nothing as it closes, so it is swept in batches (windows.go). The plan is:
//
//	event Login
//	  if NOT ok: find or add its key in table 1
//	    automaton 1: start a run in state 1 (after f)
//
//	event Transfer
//	  if amount > 1000.0: find its key in table 1
//	    automaton 1: visit the runs in state 1 (after f)
//
// The command cepgen explain prints both for any query.
package nfa
