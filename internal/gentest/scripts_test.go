package gentest

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/cepgen/cepgen/internal/script"
)

func graphScript(seed uint64) script.Script {
	dice := rand.New(rand.NewPCG(seed, 1))
	var s script.Script
	var now time.Duration
	for id := range 300 {
		if dice.IntN(60) == 0 {
			s.Calls = append(s.Calls, script.Call{Method: script.Restart})
		}
		now += time.Duration(dice.IntN(2)) * time.Second
		s.Calls = append(s.Calls, pushAt("ABCD"[dice.IntN(4)], now, id, dice.IntN(6)/5, dice.IntN(8)))
	}
	return s
}

// pushAt is an event of random.Verbatim's types.
func pushAt(event byte, at time.Duration, id, key, value int) script.Call {
	unit := map[byte]time.Duration{'A': 1, 'B': time.Millisecond, 'C': time.Second, 'D': time.Microsecond}[event]
	return script.Call{Method: script.Push, Event: string(event), Fields: map[string]string{
		"ts": fmt.Sprint(int64(at / unit)), "id": fmt.Sprint(id), "k": fmt.Sprint(key), "v": fmt.Sprint(value), "w": fmt.Sprint(value % 2),
		"f": "0", "s": "", "t": fmt.Sprint("text ", value), "ok": "true", "addr": "::1",
	}}
}
