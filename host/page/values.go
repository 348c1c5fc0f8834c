package page

import (
	"fmt"
	"hash/fnv"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/cepgen/cepgen/host/encode"
	"github.com/cepgen/cepgen/runtime/gojson"
)

// Value copies a field or a column that is not null. It takes any type, since a field that is bound
// to a Go struct may have one of the user's own.
func Value(name string, value any) Field {
	return Field{Name: name, Text: clip(spell(value), mostValueSize)}
}

// keySeparator stands between the parts of a key.
const keySeparator = " · "

// Key spells the parts of a key, so that different keys read differently.
func Key(parts ...Field) string {
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = part.Text
	}
	return strings.Join(texts, keySeparator)
}

func spell(value any) string {
	switch v := value.(type) {
	case string:
		return spellString(v)
	case int64:
		return strconv.FormatInt(v, 10)
	case float64:
		return string(encode.Float(nil, v+0)) // as a key, -0 is 0
	case time.Time:
		return v.UTC().Format(time.RFC3339Nano)
	}
	if text, ok := gojson.Text(value); ok {
		return spellString(text)
	}
	switch v := value.(type) {
	case bool, fmt.Stringer:
		return spellString(fmt.Sprint(v))
	}
	switch v := reflect.ValueOf(value); v.Kind() {
	case reflect.String:
		return spellString(v.String())
	case reflect.Slice:
		return spellList(v)
	}
	return string(encode.JSONValue(nil, value))
}

// spellString quotes a string that could not be told from another without.
func spellString(s string) string {
	hidden := func(r rune) bool { return !strconv.IsPrint(r) || r == '\uFFFD' || r == '·' }
	if s == "" || s[0] == '"' || s != strings.TrimSpace(s) || strings.ContainsFunc(s, hidden) {
		return strconv.Quote(s)
	}
	return s
}

func spellList(list reflect.Value) string {
	var items []string
	for i, size := 0, 0; i < list.Len(); i++ {
		item := clip(spell(list.Index(i).Interface()), mostValueSize/2)
		if size += len(item) + len(", "); size > mostValueSize*3/4 && i > 0 {
			items = append(items, fmt.Sprintf("… %s more", number(int64(list.Len()-i))))
			break
		}
		items = append(items, item)
	}
	return "[" + strings.Join(items, ", ") + "]"
}

// clip returns a copy of text, or of its start and a hash that tells it from others that start so.
func clip(text string, size int) string {
	if len(text) <= size {
		return strings.Clone(text)
	}
	hash := fnv.New32a()
	hash.Write([]byte(text))
	return fmt.Sprintf("%s… (%s bytes, #%08x)", strings.ToValidUTF8(text[:size], ""), number(int64(len(text))), hash.Sum32())
}

// number spells a count with commas.
func number(n int64) string {
	text := strconv.FormatInt(n, 10)
	for i := len(text) - 3; i > 0; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}
