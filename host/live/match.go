package live

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
)

// MatchID names the nth match of a program, so that a receiver can tell one that is sent again.
func MatchID(identity string, n int64, match []byte) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %d %s", identity, n, match))
	return hex.EncodeToString(sum[:16])
}
