package sigma

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"

	"go.yaml.in/yaml/v3"
)

// maxNesting bounds a document's depth. It also stops an alias that holds itself.
const maxNesting = 32

// fault is an error at a line of the file at hand.
type fault struct {
	line  int
	cause string
}

func (f *fault) Error() string { return f.cause }

func tooLarge(line int, what string, limit int) error {
	return &fault{line, fmt.Sprintf("%s passes the limit of %d bytes; --max-sigma-size raises it", what, limit)}
}

// node is a YAML value with its aliases and merges resolved. A nil node is a key that is absent.
type node struct {
	kind  yaml.Kind
	tag   string // of a scalar, such as !!int
	text  string // of a scalar, as it is spelled
	line  int
	keys  []string // of a map, in order
	items []*node  // of a list, or the values of keys
}

func (n *node) errorf(format string, args ...any) error {
	return &fault{n.line, fmt.Sprintf(format, args...)}
}

func (n *node) isMap() bool    { return n != nil && n.kind == yaml.MappingNode }
func (n *node) isList() bool   { return n != nil && n.kind == yaml.SequenceNode }
func (n *node) isScalar() bool { return n != nil && n.kind == yaml.ScalarNode }
func (n *node) isNull() bool   { return n == nil || n.tag == "!!null" }

func (n *node) get(key string) *node {
	if n.isMap() {
		for i, k := range n.keys {
			if k == key {
				return n.items[i]
			}
		}
	}
	return nil
}

// string is the text of a scalar, and empty for anything else.
func (n *node) string() string {
	if n.isNull() {
		return ""
	}
	return n.text
}

// list takes any other value for a list of one.
func (n *node) list() []*node {
	switch {
	case n == nil:
		return nil
	case n.isList():
		return n.items
	}
	return []*node{n}
}

// strings are the texts of the scalars in list.
func (n *node) strings() (texts []string) {
	for _, item := range n.list() {
		if text := item.string(); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

// document is one of a file's, or why it cannot be read.
type document struct {
	root *node
	err  error
}

// parseYAML returns the documents that are not empty. A syntax error is the last.
func parseYAML(text []byte, maxSize int) (documents []document) {
	if len(text) > maxSize {
		return []document{{err: tooLarge(1, "the file", maxSize)}}
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	r := resolver{room: maxSize, limit: maxSize}
	for {
		var raw yaml.Node
		if err := decoder.Decode(&raw); errors.Is(err, io.EOF) {
			return documents
		} else if err != nil {
			return append(documents, document{err: syntaxError(err)})
		}
		if root, err := r.resolve(raw.Content[0], 0); err != nil || !root.isNull() {
			documents = append(documents, document{root, err})
		}
	}
}

var yamlPosition = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

func syntaxError(err error) error {
	f := &fault{line: 1, cause: err.Error()}
	if m := yamlPosition.FindStringSubmatch(f.cause); m != nil {
		line, _ := strconv.Atoi(m[1])
		f.line, f.cause = max(line, 1), "bad YAML: "+f.cause[len(m[0]):]
	}
	return f
}

// resolver expands aliases, within a limit on the size of the result.
type resolver struct{ room, limit int }

func (r *resolver) resolve(raw *yaml.Node, depth int) (*node, error) {
	if r.room -= len(raw.Value) + 1; r.room < 0 {
		return nil, tooLarge(raw.Line, "with its aliases expanded, the file", r.limit)
	}
	if depth > maxNesting {
		return nil, &fault{raw.Line, fmt.Sprintf("the YAML passes the limit of %d levels of nesting and aliases", maxNesting)}
	}
	switch raw.Kind {
	case yaml.AliasNode:
		return r.resolve(raw.Alias, depth+1)
	case yaml.MappingNode:
		return r.resolveMap(raw, depth)
	}
	n := &node{kind: raw.Kind, tag: raw.ShortTag(), text: raw.Value, line: raw.Line}
	for _, child := range raw.Content {
		item, err := r.resolve(child, depth+1)
		if err != nil {
			return nil, err
		}
		n.items = append(n.items, item)
	}
	return n, nil
}

func (r *resolver) resolveMap(raw *yaml.Node, depth int) (*node, error) {
	n := &node{kind: yaml.MappingNode, line: raw.Line}
	has := map[string]bool{}
	add := func(key string, value *node) {
		has[key], n.keys, n.items = true, append(n.keys, key), append(n.items, value)
	}
	var merged []*node
	for i := 0; i < len(raw.Content); i += 2 {
		key, err := r.resolve(raw.Content[i], depth+1)
		if err != nil {
			return nil, err
		}
		switch value, err := r.resolve(raw.Content[i+1], depth+1); {
		case err != nil:
			return nil, err
		case key.tag == "!!merge":
			merged = append(merged, value.list()...)
		case !key.isScalar():
			return nil, key.errorf("a key is a list or a map")
		case has[key.text]:
			return nil, key.errorf("the key %q is repeated", key.text)
		default:
			add(key.text, value)
		}
	}
	for _, other := range merged {
		if !other.isMap() {
			return nil, other.errorf("<< takes maps")
		}
		for i, key := range other.keys {
			if !has[key] {
				add(key, other.items[i])
			}
		}
	}
	return n, nil
}
