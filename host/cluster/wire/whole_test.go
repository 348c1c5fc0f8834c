package wire

import (
	"net/netip"
	"reflect"
	"testing"
	"time"
	"unsafe"

	"github.com/cepgen/cepgen/runtime"
)

func TestAWholeEventIsReadByNames(t *testing.T) {
	type sent struct {
		Ts    time.Time
		From  netip.Addr
		Tags  []string
		Size  runtime.Optional[int64]
		Note  runtime.Optional[string]
		Extra float64
	}
	type read struct {
		Note runtime.Optional[string]
		Size int64
		Tags []string
		From netip.Addr
		Ts   time.Time
		Gone bool
	}
	describe := func(structure reflect.Type) *EventType {
		e := &EventType{Name: "Login", Struct: structure}
		for f := range structure.Fields() {
			e.Fields = append(e.Fields, Field{Name: f.Name, GoName: f.Name, Optional: f.Type.Kind() == reflect.Struct && f.Type.NumField() == 2 && f.Type.Field(1).Name == "Valid", Read: true})
		}
		return e
	}
	event := sent{Ts: time.Unix(7, 8).UTC(), From: netip.MustParseAddr("::1"), Tags: []string{"a", ""}, Size: runtime.Optional[int64]{Value: -3, Valid: true}, Extra: 1}
	agent := &Router{Groups: [][]Builder{make([]Builder, 1)}, Stamp: Stamp{Time: 5, Arrival: 6, Seq: 9}}
	agent.SendWhole(0, describe(reflect.TypeFor[sent]()), unsafe.Pointer(&event))
	r, err := Open(agent.Groups[0][0].Seal(Progress{}), 0)
	if err != nil || !r.Next() {
		t.Fatal(err)
	}

	var got read
	old, worker := describe(reflect.TypeFor[read]()), new(Router)
	old.Send = func(_ *Router, e unsafe.Pointer) { got = *(*read)(e) }
	types := map[string]*EventType{"Login": old}
	lacking, err := worker.RouteWhole(&r.Event, types, false)
	if want := (read{Size: -3, Tags: event.Tags, From: event.From, Ts: event.Ts}); err != nil || lacking != "Login.Gone" || !reflect.DeepEqual(got, want) || worker.Stamp.Seq != 9 {
		t.Errorf("got %+v at %+v, lacking %q (%v)", got, worker.Stamp, lacking, err)
	}
	r.Fields = r.Fields[:len(r.Fields)-1]
	if _, err := worker.RouteWhole(&r.Event, types, false); err != ErrDamaged {
		t.Errorf("an event that is cut short gives %v", err)
	}
}
