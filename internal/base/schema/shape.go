package schema

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/google/jsonschema-go/jsonschema"
)

// A shape is what a schema says of the keys at one place in a value. Every
// branch counts, since which of them applies depends on the keys.
type shape struct {
	nodes []*jsonschema.Schema
	// names holds the declared keys by their folded form. It is nil if no branch lists any.
	names map[string][]string
	// free is set if keys that are not declared have a meaning too, as in a map.
	free bool
	// types holds those that any branch names.
	types []string

	members     map[string]*shape
	other, item *shape
}

// fold is the same for keys that differ only in case or separators. It covers
// all that encoding/json takes for one key, such as "ſ" and "s".
func fold(key string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == '.' || r == ' ' {
			return -1
		}
		return unicode.ToLower(unicode.ToUpper(r))
	}, key)
}

// meant returns the declared keys that key may stand for.
func (s *shape) meant(key string) []string {
	names := s.names[fold(key)]
	if i := slices.Index(names, key); i >= 0 {
		return names[i : i+1]
	}
	return names
}

func (s *shape) declare(name string) {
	if s.names == nil {
		s.names = map[string][]string{}
	}
	if folded := fold(name); !slices.Contains(s.names[folded], name) {
		s.names[folded] = append(s.names[folded], name)
		slices.Sort(s.names[folded])
	}
}

// shapes works out each shape when a value first reaches it.
type shapes struct {
	schema *Schema
	known  map[string]*shape
	left   int // steps, as in a check
}

func (ss *shapes) of(nodes []*jsonschema.Schema) *shape {
	var id []byte
	for _, node := range nodes {
		if node != nil {
			id = fmt.Appendf(id, "%p", node)
		}
	}
	ss.left -= len(nodes)
	if s := ss.known[string(id)]; s != nil {
		return s
	}
	s, seen := &shape{members: map[string]*shape{}}, map[*jsonschema.Schema]bool{nil: true}
	for i := 0; i < len(nodes); i++ {
		if n := nodes[i]; !seen[n] {
			seen[n] = true
			s.add(n)
			ss.left -= 16 * (1 + len(n.Properties) + len(n.Required))
			nodes = append(nodes, ss.schema.targets[n], n.Not, n.If, n.Then, n.Else)
			nodes = append(nodes, slices.Concat(n.AllOf, n.AnyOf, n.OneOf)...)
			nodes = slices.AppendSeq(slices.AppendSeq(nodes, maps.Values(n.DependentSchemas)), maps.Values(n.DependencySchemas))
		}
	}
	if ss.known == nil {
		ss.known = map[string]*shape{}
	}
	ss.known[string(id)] = s
	return s
}

func (s *shape) add(n *jsonschema.Schema) {
	s.nodes = append(s.nodes, n)
	for _, name := range typesOf(n) {
		if !slices.Contains(s.types, name) {
			s.types = append(s.types, name)
		}
	}
	if n.Properties != nil && s.names == nil {
		s.names = map[string][]string{}
	}
	for name := range n.Properties {
		s.declare(name)
	}
	for _, name := range n.Required {
		s.declare(name)
	}
	s.free = s.free || len(n.PatternProperties) > 0 || describes(n.AdditionalProperties) || describes(n.UnevaluatedProperties)
}

// describes reports whether a schema says more than true or false.
func describes(n *jsonschema.Schema) bool {
	return n != nil && n.Not == nil && !reflect.ValueOf(*n).IsZero()
}

// below returns the shape of what pick finds in each of s's schemas.
func (ss *shapes) below(s *shape, pick func(*jsonschema.Schema) []*jsonschema.Schema) *shape {
	var nodes []*jsonschema.Schema
	for _, n := range s.nodes {
		nodes = append(nodes, pick(n)...)
	}
	return ss.of(nodes)
}

func (ss *shapes) member(s *shape, name string) *shape {
	if member := s.members[name]; member != nil {
		return member
	}
	if slices.Contains(s.names[fold(name)], name) {
		s.members[name] = ss.below(s, func(n *jsonschema.Schema) []*jsonschema.Schema { return []*jsonschema.Schema{n.Properties[name]} })
		return s.members[name]
	}
	if s.other == nil {
		s.other = ss.below(s, func(n *jsonschema.Schema) []*jsonschema.Schema {
			return append(slices.Collect(maps.Values(n.PatternProperties)), n.AdditionalProperties, n.UnevaluatedProperties)
		})
	}
	return s.other
}

func (ss *shapes) item(s *shape) *shape {
	if s.item == nil {
		s.item = ss.below(s, func(n *jsonschema.Schema) []*jsonschema.Schema {
			return append(slices.Concat(n.PrefixItems, n.ItemsArray), n.Items, n.AdditionalItems, n.Contains, n.UnevaluatedItems)
		})
	}
	return s.item
}
