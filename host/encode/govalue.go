package encode

import (
	"bytes"
	"encoding/json"
	"fmt"
)

// JSONValue appends a value of one of the user's types as encoding/json writes it. One that JSON
// cannot hold, such as NaN, becomes a string.
func JSONValue(b []byte, value any) []byte {
	out := bytes.NewBuffer(b)
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(value) != nil {
		return JSONString(b, fmt.Sprintf("%+v", value))
	}
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}
