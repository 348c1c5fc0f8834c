package pay

// These test the runtime with real messages, which this package's matchers have registered.

import (
	"encoding/json"
	"math/big"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/cepgen/cepgen/internal/compiler/gopkg/internal/pay/pb"
	"github.com/cepgen/cepgen/runtime"
	"github.com/cepgen/cepgen/runtime/gojson"
	"github.com/cepgen/cepgen/runtime/snapshot"
)

type Promoted struct {
	Item *pb.Item `json:"item"`
}

type nested struct {
	*pb.Card
	*Promoted
	Absent  *pb.Item            `json:"absent"`
	Omitted *pb.Item            `json:"omitted,omitempty"`
	Hidden  *pb.Item            `json:"-"`
	List    []*pb.Item          `json:"list"`
	ByName  map[string]*pb.Item `json:"by_name"`
	Next    *nested             `json:"next,omitempty"`
	Number  int64               `json:"number,string"`
}

func TestMessagesTakeTheirJSONFormAnywhere(t *testing.T) {
	const text = `{"item":{"sku":"<a>"},"absent":null,"list":[{"cents":0},null],"by_name":{"k":{}},` +
		`"next":{"item":null,"absent":null,"list":null,"by_name":null,"number":"0"},"number":"7","last4":"4242"}`
	var value nested
	must(t, gojson.Read([]byte(text), true, &value))
	if value.GetLast4() != "4242" || value.List[0].Cents == nil || value.Item.Sku != "<a>" {
		t.Errorf("read %+v", value)
	}
	value.Hidden = &pb.Item{}
	if got, err := gojson.Marshal(value); string(got) != text {
		t.Errorf("wrote %s, %v", got, err)
	}
	if got, err := gojson.Marshal(map[bool]string{true: "a"}); string(got) != `{"true":"a"}` {
		t.Errorf("wrote %s, %v", got, err)
	}
	value.Next = &value
	if _, err := gojson.Marshal(value); err == nil {
		t.Error("a cycle was written")
	}
}

func TestDetachCopiesMessagesAndOwnForms(t *testing.T) {
	type value struct {
		card   *pb.Card
		byName map[string][]*big.Int
		zone   *time.Location
	}
	original := value{&pb.Card{Last4: "1"}, map[string][]*big.Int{"k": {big.NewInt(1)}}, time.Local}
	clone := original
	runtime.Detach(&clone)
	original.card.Last4 = "2"
	original.byName["k"][0].SetInt64(2)
	if clone.card.Last4 != "1" || clone.byName["k"][0].Int64() != 1 || clone.zone != time.Local {
		t.Errorf("the copy is %v", clone)
	}
}

// attributes has an interface, so a snapshot needs its JSON form.
type attributes struct{ all map[string]any }

func (a attributes) MarshalJSON() ([]byte, error)     { return json.Marshal(a.all) }
func (a *attributes) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, &a.all) }

func TestSnapshotsFallBackOnAnOwnForm(t *testing.T) {
	type value struct {
		Attributes attributes
		Card       *pb.Card
		After      string
	}
	card := &pb.Card{Last4: "1"}
	card.ProtoReflect().SetUnknown([]byte{0x78, 1})
	want, got := value{attributes{map[string]any{"k": "v"}}, card, "end"}, value{}
	data, err := snapshot.AppendValue(nil, &want)
	must(t, err)
	_, err = snapshot.ReadValue(data, &got)
	must(t, err)
	if diff := cmp.Diff(want, got, protocmp.Transform(), cmp.AllowUnexported(attributes{})); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}

	// The methods of its time would store only that.
	type stamped struct {
		time.Time
		Extra any
	}
	if _, err := snapshot.AppendValue(nil, &stamped{Extra: 1}); err == nil || !strings.Contains(err.Error(), "which a snapshot cannot") {
		t.Errorf("an embedded form gave %v", err)
	}
}
