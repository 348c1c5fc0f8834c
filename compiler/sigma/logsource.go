package sigma

import (
	"fmt"
	"strings"
)

// LogSource says what kind of log a rule is for, or an input is. An empty part says nothing.
type LogSource struct{ Product, Category, Service string }

// ParseLogSource reads "product=aws,service=cloudtrail".
func ParseLogSource(text string) (l LogSource, err error) {
	for pair := range strings.SplitSeq(text, ",") {
		key, value, _ := strings.Cut(pair, "=")
		if !l.set(strings.TrimSpace(key), value) || strings.TrimSpace(value) == "" {
			return l, fmt.Errorf("%q is not product=NAME, category=NAME or service=NAME", pair)
		}
	}
	return l, nil
}

func logSourceOf(n *node) (l LogSource, err error) {
	if n == nil {
		return l, nil
	} else if !n.isMap() {
		return l, n.errorf("logsource is not a map")
	}
	for i, key := range n.keys {
		if l.set(key, n.items[i].string()) && !n.items[i].isScalar() {
			return l, n.items[i].errorf("the %s of a logsource is one name", key)
		}
	}
	return l, nil
}

func (l *LogSource) set(key, value string) (known bool) {
	part := map[string]*string{"product": &l.Product, "category": &l.Category, "service": &l.Service}[key]
	if part != nil {
		*part = strings.ToLower(strings.TrimSpace(value))
	}
	return part != nil
}

// String is what ParseLogSource reads.
func (l LogSource) String() string {
	var pairs []string
	for _, pair := range [][2]string{{"product", l.Product}, {"category", l.Category}, {"service", l.Service}} {
		if pair[1] != "" {
			pairs = append(pairs, pair[0]+"="+pair[1])
		}
	}
	return strings.Join(pairs, ",")
}

// covers reports whether all that l says is true of another.
func (l LogSource) covers(other LogSource) bool {
	fits := func(a, b string) bool { return a == "" || a == b }
	return fits(l.Product, other.Product) && fits(l.Category, other.Category) && fits(l.Service, other.Service)
}
