package api

import (
	"fmt"
	"math/rand/v2"
	"net/netip"
	"reflect"
	"strings"
	"testing"
)

func TestShapesAllocateNothing(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var events []ShapesE
	for i := range int64(3000) {
		name := strings.Repeat("É", rng.IntN(3)*20) + []string{"User", "\u212aelvin", "nobody"}[rng.IntN(3)] + fmt.Sprint(rng.IntN(10))
		peer := netip.AddrFrom4([4]byte{10, 0, byte(rng.IntN(8)), byte(rng.IntN(8))})
		events = append(events, ShapesE{Ts: i, ID: rng.Int64N(10) + i/300*5, Name: name, Value: rng.Int64N(100), Peer: peer})
	}
	var n [18]int
	m := NewShapesMatcher(ShapesHandlers{
		Text1:    func(*ShapesText1Match) { n[0]++ },
		Text2:    func(*ShapesText2Match) { n[1]++ },
		Text3:    func(*ShapesText3Match) { n[2]++ },
		Pattern1: func(*ShapesPattern1Match) { n[3]++ },
		Pattern2: func(*ShapesPattern2Match) { n[4]++ },
		Pattern3: func(*ShapesPattern3Match) { n[5]++ },
		Address1: func(*ShapesAddress1Match) { n[6]++ },
		Address2: func(*ShapesAddress2Match) { n[7]++ },
		Address3: func(*ShapesAddress3Match) { n[8]++ },
		Ranges1:  func(*ShapesRanges1Match) { n[9]++ },
		Ranges2:  func(*ShapesRanges2Match) { n[10]++ },
		Ranges3:  func(*ShapesRanges3Match) { n[11]++ },
		Absent1:  func(*ShapesAbsent1Match) { n[12]++ },
		Absent2:  func(*ShapesAbsent2Match) { n[13]++ },
		Absent3:  func(*ShapesAbsent3Match) { n[14]++ },
		Stored1:  func(*ShapesStored1Match) { n[15]++ },
		Stored2:  func(*ShapesStored2Match) { n[16]++ },
		Stored3:  func(*ShapesStored3Match) { n[17]++ },
	}, ShapesOptions{})
	var now int64
	round := func() {
		now += 10_000
		for _, e := range events {
			e.Ts += now
			if err := m.PushE(&e); err != nil {
				t.Fatal(err)
			}
		}
	}
	for range 4 {
		round()
	}
	if n := mallocs(round); n != 0 {
		t.Errorf("%d allocations", n)
	}
	for i, matches := range n {
		if matches == 0 {
			t.Errorf("%s never matched", reflect.TypeFor[ShapesHandlers]().Field(i).Name)
		}
	}
}
