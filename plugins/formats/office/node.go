package office

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
)

// maxNodes is as many as fit in half of a plugin's default memory.
const maxNodes = 1_000_000

// A Node is an element, or text if it has no name. A nil Node has no attributes
// and no children, so that lookups can be chained.
type Node struct {
	Name string
	Kids []*Node
	// Chars is the text of a text node.
	Chars string
	attrs []byte
}

// Tree reads the current element to its end.
func (s *Scanner) Tree() *Node {
	open := []*Node{s.node()}
	root := open[0]
	for count := 0; len(open) > 0; count++ {
		if count > 2*maxNodes { // each has a start and an end
			s.fail(fmt.Errorf("one element holds over %d others", maxNodes))
		}
		parent := open[len(open)-1]
		switch s.Next() {
		case Start:
			n := s.node()
			parent.Kids, open = append(parent.Kids, n), append(open, n)
		case Chars:
			parent.Kids = append(parent.Kids, &Node{Chars: string(s.Chars())})
		case End:
			open = open[:len(open)-1]
		case Done:
			return root
		}
	}
	return root
}

func (s *Scanner) node() *Node {
	name, ok := s.names[string(s.name)]
	if !ok {
		if s.names == nil {
			s.names = map[string]string{}
		}
		if name = string(s.name); len(s.names) < 1000 {
			s.names[name] = name
		}
	}
	return &Node{Name: name, attrs: bytes.Clone(s.attrs)}
}

// Attr returns an attribute by its local name, or "".
func (n *Node) Attr(name string) string { return n.attr(name, false) }

// Link returns an attribute that holds a relationship's ID, such as r:id, where
// the element may also have one of the same name without a prefix.
func (n *Node) Link(name string) string { return n.attr(name, true) }

func (n *Node) attr(name string, prefixed bool) string {
	if n == nil {
		return ""
	}
	for rest := n.attrs; len(rest) > 0; {
		var key, value []byte
		if key, value, rest = cutAttr(rest); string(localName(key)) == name && (!prefixed || len(key) > len(name)) {
			return string(unescape(value))
		}
	}
	return ""
}

// Int returns an attribute as a number, or otherwise if it is none.
func (n *Node) Int(name string, otherwise int) int {
	if i, err := strconv.ParseInt(n.Attr(name), 10, 32); err == nil {
		return int(i)
	}
	return otherwise
}

// Child follows the first child of each name in turn, and returns nil if there is none.
func (n *Node) Child(names ...string) *Node {
	if n == nil || len(names) == 0 {
		return n
	}
	for _, kid := range n.Kids {
		if kid.Name == names[0] {
			return kid.Child(names[1:]...)
		}
	}
	return nil
}

// Children returns the children of that name, or with "*" all that are elements.
func (n *Node) Children(name string) (kids []*Node) {
	if n == nil {
		return nil
	}
	for _, kid := range n.Kids {
		if kid.Name == name || name == "*" && kid.Name != "" {
			kids = append(kids, kid)
		}
	}
	return kids
}

// Find returns the first element of that name at any depth, or nil.
func (n *Node) Find(name string) *Node {
	if n == nil || n.Name == name {
		return n
	}
	for _, kid := range n.Kids {
		if found := kid.Find(name); found != nil {
			return found
		}
	}
	return nil
}

// All returns the outermost elements of that name below n.
func (n *Node) All(name string) (found []*Node) {
	if n == nil {
		return nil
	}
	for _, kid := range n.Kids {
		if kid.Name == name {
			found = append(found, kid)
		} else {
			found = append(found, kid.All(name)...)
		}
	}
	return found
}

// Text returns all the text in n.
func (n *Node) Text() string {
	switch {
	case n == nil:
		return ""
	case len(n.Kids) == 1:
		return n.Kids[0].Text()
	case len(n.Kids) == 0:
		return n.Chars
	}
	var text strings.Builder
	for _, kid := range n.Kids {
		text.WriteString(kid.Text())
	}
	return text.String()
}
