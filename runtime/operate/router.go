package operate

import (
	"hash/maphash"
	"slices"
	"unsafe"

	"github.com/cepgen/cepgen/runtime/snapshot"
)

// MostShards is far above any use, so that a slip cannot exhaust memory.
const MostShards = 256

// Router picks shards. It gives an event and a stored key the same one, since it hashes the same domains of both.
type Router struct {
	d      *Matcher
	shards uint64
	byKind [][]KeyValue
	turn   uint64
}

// NewRouter returns one for a matcher that has no Obstacle.
func NewRouter(d *Matcher, shards int) *Router {
	r := &Router{d: d, shards: uint64(shards)}
	for _, v := range d.Values { // they come in order of domain
		if _, picks := slices.BinarySearch(d.ShardBy, v.Domain); picks && v.Inbox != nil {
			r.byKind = append(r.byKind, make([][]KeyValue, max(int(v.Inbox.Kind)+1-len(r.byKind), 0))...)
			r.byKind[v.Inbox.Kind] = append(r.byKind[v.Inbox.Kind], v)
		}
	}
	return r
}

func (r *Router) pick(hash uint64) int { return int(hash >> 32 * r.shards >> 32) }

// Event returns the shard of an event of some kind. Those that no key ties to one go to each in turn.
func (r *Router) Event(kind uint32, e unsafe.Pointer) int {
	if int(kind) >= len(r.byKind) || r.byKind[kind] == nil {
		return r.next()
	}
	r.d.Core.Text.Reset()
	var hash uint64
	for i := range r.byKind[kind] {
		word, valid := r.byKind[kind][i].word(e)
		if !valid {
			return r.next()
		}
		hash = mix(hash, word)
	}
	return r.pick(hash)
}

func (r *Router) next() int {
	if r.turn++; r.turn == r.shards {
		r.turn = 0
	}
	return int(r.turn)
}

// Table returns a function that gives the shard of the key that is in t.Key.
func (r *Router) Table(t *snapshot.Table) func() int {
	var parts []any
	values := r.d.keyOf(t)
	for _, domain := range r.d.ShardBy {
		if i := slices.IndexFunc(values, func(v *KeyValue) bool { return v.Domain == domain }); i >= 0 {
			parts = append(parts, t.Key[i])
		}
	}
	return func() int {
		var hash uint64
		for _, pointer := range parts {
			hash = mix(hash, loadPart(pointer).word())
		}
		return r.pick(hash)
	}
}

// shardSeed keeps input from choosing keys that all fall to one shard.
var (
	shardSeed = maphash.MakeSeed()
	shardSalt = maphash.String(shardSeed, "salt")
)

// mix adds a word to the hash of those before it. Only the high bits are good.
func mix(before, word uint64) uint64 {
	const golden = 0x9e3779b97f4a7c15
	word = (before ^ word ^ shardSalt) * golden
	return (word ^ word>>32) * golden
}

func (p part) word() uint64 {
	if p.ip.IsValid() {
		return maphash.Comparable(shardSeed, p.ip.As16())
	}
	return uint64(p.number) | textWord(p.text)
}

func textWord(text string) uint64 {
	if text == "" {
		return 0
	}
	return maphash.String(shardSeed, text)
}

// word is that of an event's part, which for the commonest keys it need not make.
func (v *KeyValue) word(e unsafe.Pointer) (uint64, bool) {
	switch {
	case v.number != nil:
		n, valid := v.number(e)
		return uint64(n), valid
	case v.text != nil:
		text, valid := v.text(e)
		return textWord(text), valid
	}
	p, valid := v.other(e)
	return p.word(), valid
}
