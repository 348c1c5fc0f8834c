package snapshot

import (
	"net/netip"
	"testing"

	"github.com/cepgen/cepgen/runtime"
)

func TestAMappedKeyIsRestoredWhereEventsLookForIt(t *testing.T) {
	var core runtime.Core
	var table runtime.Keys[netip.Addr, int]
	core.Start(runtime.Options{})
	table.Start(&core)
	keys, plain := KeysIn(&table, 1, core.Seed.HashIP), netip.MustParseAddr("10.0.0.1")
	*keys.parts[0].(*netip.Addr) = netip.MustParseAddr("::ffff:10.0.0.1")
	added, _ := keys.add()
	if found, _ := table.Find(plain, core.Seed.HashIP(plain)); found != added {
		t.Errorf("the key was added as %d, and is found as %d", added, found)
	}
}
