package index

// Generated code holds a large list as one string with an item on each line, which Go compiles at
// once. These functions panic at a list that cepgen did not write.

import (
	"net/netip"
	"strconv"
	"strings"
)

// MustParseTexts reads texts that are quoted as in Go.
func MustParseTexts(list string) *TextSet { return NewTextSet(parseList(list, strconv.Unquote)) }

// MustParseInts reads decimal whole numbers.
func MustParseInts(list string) *NumberSet {
	return NewIntSet(parseList(list, func(item string) (int64, error) { return strconv.ParseInt(item, 10, 64) }))
}

// MustParseFloats reads floats.
func MustParseFloats(list string) *NumberSet {
	return NewFloatSet(parseList(list, func(item string) (float64, error) { return strconv.ParseFloat(item, 64) }))
}

// MustParseAddresses reads addresses that are quoted as in Go, since a zone may be any text.
func MustParseAddresses(list string) *AddressSet {
	return NewAddressSet(parseList(list, func(item string) (a netip.Addr, err error) {
		if item, err = strconv.Unquote(item); err == nil {
			err = a.UnmarshalText([]byte(item))
		}
		return a, err
	}), nil)
}

// MustParseNetworks reads networks such as 10.0.0.0/8.
func MustParseNetworks(list string) *AddressSet {
	return NewAddressSet(nil, parseList(list, netip.ParsePrefix))
}

func parseList[T any](list string, parse func(string) (T, error)) []T {
	items := make([]T, 0, strings.Count(list, "\n"))
	for line := range strings.Lines(list) {
		if line = strings.TrimSpace(line); line != "" {
			items = append(items, must(parse(line)))
		}
	}
	return items
}

func must[T any](value T, err error) T {
	if err != nil {
		panic("index: the generated data is damaged: " + err.Error())
	}
	return value
}
