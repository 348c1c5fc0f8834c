package cluster

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/cepgen/cepgen/host/cluster/journal"
	"github.com/cepgen/cepgen/runtime"
)

// listNamespaces returns those that have streams, the default one first.
func listNamespaces(ctx context.Context, link *journal.Link) (names []namespace, err error) {
	streams, err := link.StreamNames(ctx)
	for _, stream := range streams {
		name := namespace(strings.TrimSuffix(strings.TrimPrefix(stream, "CEPGEN_"), "_STATE"))
		if validNamespace.MatchString(string(name)) && name.stream("STATE") == stream {
			names = append(names, name)
		}
	}
	order := func(n namespace) string { return runtime.Pick(n == defaultNamespace, "", string(n)) }
	slices.SortFunc(names, func(a, b namespace) int { return cmp.Compare(order(a), order(b)) })
	return names, err
}
