package live

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
)

// Sink takes matches.
type Sink interface {
	// Send delivers the first of some matches, and any more that cost no further wait. It returns how many
	// the receiver has acknowledged. It tries again until stop ends, and then finishes the attempt that is
	// under way, unless the context that opened the sink ends too.
	Send(stop context.Context, matches []Match) (sent int, err error)
	Close()
}

// Transactional is a Sink that keeps, together with the matches, the Number of the latest, and so takes none
// twice. It is given a match only once a checkpoint holds it, since until then a restart may find another in its place.
type Transactional interface {
	Sink
	Transactional()
}

// Unwanted is the error for a match that the receiver will never take, though it may take others. It is
// the one after those that were sent.
type Unwanted struct{ Cause error }

func (u Unwanted) Error() string { return u.Cause.Error() }

// Match is one match of a query. It is valid during Send.
type Match struct {
	// Number counts from 1 for as long as the state file lasts. A match that is sent again keeps it.
	Number int64
	// Query is the query's name, or the tag of an XML element.
	Query string
	// Columns are its values. In an XML element they go by the tags around them. An address that WantsKeys may lack them.
	Columns []Column
	Text    []byte // its line, with the end
	// Key is that of BY, if the address WantsKeys and the query has one: plain text, or a JSON array of its parts.
	Key []byte
}

// Column is one value of a match, as plain text. A null is empty.
type Column struct{ Name, Text string }

// MatchID names the nth match of a program, so that a receiver can tell one that is sent again.
func MatchID(identity string, n int64, text []byte) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %d %s", identity, n, text))
	return hex.EncodeToString(sum[:16])
}
