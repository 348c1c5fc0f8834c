package encode

import (
	"fmt"

	"github.com/cepgen/cepgen/runtime/gojson"
)

// JSONValue appends a value of one of the user's types as encoding/json writes it, and a message as
// protobuf does. One that JSON cannot hold, such as NaN, becomes a string.
func JSONValue(b []byte, value any) []byte {
	data, err := gojson.Marshal(value)
	if err != nil {
		return JSONString(b, fmt.Sprintf("%+v", value))
	}
	return append(b, data...)
}
