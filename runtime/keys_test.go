package runtime

import (
	"fmt"
	"math/rand/v2"
	"net/netip"
	"strings"
	"testing"
)

func TestKeysAgreeWithAMapWhileTheyGrow(t *testing.T) {
	random, seed := rand.New(rand.NewPCG(1, 1)), Seed{a: 0x9e3779b97f4a7c15, b: 0xbf58476d1ce4e5b9}
	var table Keys[uint64, uint64]
	table.Init(0)
	ids := map[uint64]uint32{}
	for step := range uint64(200_000) {
		key := random.Uint64N(step/4 + 1)
		hash := Narrow(seed.Mix(key, 0))
		id := *table.Bucket(hash)
		for id != 0 && table.At(id).Key != key {
			id = table.At(id).Next
		}
		if id != ids[key] || id != 0 && table.At(id).State != key+1 {
			t.Fatalf("step %d: key %d has id %d, want %d", step, key, id, ids[key])
		}
		switch {
		case id != 0 && random.IntN(3) == 0:
			table.Remove(id)
			delete(ids, key)
		case id != 0 && table.Add(key, hash) != id:
			t.Fatalf("step %d: key %d was added twice", step, key)
		case id == 0:
			ids[key] = table.Add(key, hash)
			table.At(ids[key]).State += key + 1
		}
	}
	if table.Len() != len(ids) {
		t.Errorf("%d keys, want %d", table.Len(), len(ids))
	}
}

const (
	chosenKeys = 1 << 14
	testSeeds  = 20
	// A perfect hash needs about 1.1 probes to find a key at this load.
	mostMeanProbes = 2
)

func meanProbes(hashes []uint64) float64 {
	buckets, probes := make([]int, 4*chosenKeys), 0
	for _, hash := range hashes {
		bucket := &buckets[Narrow(hash)%uint32(len(buckets))]
		*bucket++
		probes += *bucket
	}
	return float64(probes) / float64(len(hashes))
}

func hashText(s *Seed, text string) uint64 {
	key := s.Text(text)
	return s.Mix(key.Lo, key.Hi)
}

func seedFor(i int) *Seed {
	random, seed := rand.New(rand.NewPCG(uint64(i), 2)), newSeed()
	seed.a, seed.b = random.Uint64(), random.Uint64()
	return &seed
}

func TestKeysWithAPatternDoNotCollide(t *testing.T) {
	patterns := map[string]func(s *Seed, i uint64) uint64{
		"equal parts": func(s *Seed, i uint64) uint64 { return s.Mix(i, i) },
		"a grid":      func(s *Seed, i uint64) uint64 { return s.Mix(s.Mix(i%128, i/128), 0) },
		"floats":      func(s *Seed, i uint64) uint64 { return s.Mix(uint64(FloatKey(float64(i))), 0) },
		"short text":  func(s *Seed, i uint64) uint64 { return hashText(s, fmt.Sprint("user", i)) },
		"last bytes":  func(s *Seed, i uint64) uint64 { return hashText(s, fmt.Sprintf("%015d", i)) },
		"long text":   func(s *Seed, i uint64) uint64 { return hashText(s, fmt.Sprintf("%040d", i)) },
		"addresses": func(s *Seed, i uint64) uint64 {
			return s.Mix(s.IP(netip.AddrFrom4([4]byte{10, byte(i), byte(i >> 8), 1})), 0)
		},
	}
	for shift := 0; shift <= 50; shift += 5 {
		patterns[fmt.Sprint("multiples of 1<<", shift)] = func(s *Seed, i uint64) uint64 { return s.Mix(i<<shift, 0) }
	}
	hashes := make([]uint64, chosenKeys)
	for name, hash := range patterns {
		for n := range testSeeds {
			seed := seedFor(n)
			for i := range hashes {
				hashes[i] = hash(seed, uint64(i))
			}
			if probes := meanProbes(hashes); probes > mostMeanProbes {
				t.Errorf("%s, seed %d: %.1f probes a key", name, n, probes)
			}
		}
	}
}

func TestCollisionsChosenForOneMatcherMissAnother(t *testing.T) {
	known := seedFor(0)
	var keys []uint64
	for key := uint64(0); len(keys) < chosenKeys; key++ {
		if Narrow(known.Mix(key, 0))%(4*chosenKeys) < 64 {
			keys = append(keys, key)
		}
	}
	for n := range testSeeds {
		hashes, seed := make([]uint64, len(keys)), seedFor(n)
		for i, key := range keys {
			hashes[i] = seed.Mix(key, 0)
		}
		if probes := meanProbes(hashes); probes > mostMeanProbes != (n == 0) {
			t.Errorf("seed %d: %.1f probes a key", n, probes)
		}
	}
	if a, b := newSeed(), newSeed(); a == b {
		t.Error("two matchers have one seed")
	}
}

func TestTextKeysKeepTheirText(t *testing.T) {
	seed, seen := newSeed(), map[TextKey]string{}
	for length := range 2 * longestPacked {
		for odd := -1; odd < length; odd++ {
			text := strings.Repeat("\x00", length)
			if odd >= 0 {
				text = text[:odd] + "\xff" + text[odd+1:]
			}
			key := seed.Text(text)
			if other, taken := seen[key]; taken || key.String() != text {
				t.Fatalf("%q gives the key of %q, which reads %q", text, other, key)
			}
			seen[key] = text
		}
	}
}
