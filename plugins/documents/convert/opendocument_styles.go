package convert

import (
	"cmp"
	"strings"

	"github.com/mcprun/mcprun/plugins/formats/office"
)

// odfStyles holds what styles say about page breaks and lists.
type odfStyles struct {
	styles, listStyles map[string]*office.Node
	outline            *odfList
	// lists holds those that a later one may continue, by ID and by style.
	lists map[string]*odfList
}

// An odfList numbers a list and those nested in it.
type odfList struct {
	style *office.Node
	counter
}

// A listPlace says where in a list a block is.
type listPlace struct {
	list  *odfList
	depth int
	label string
}

func newODFStyles() odfStyles {
	return odfStyles{map[string]*office.Node{}, map[string]*office.Node{}, &odfList{}, map[string]*odfList{}}
}

func (s *odfStyles) learn(styles *office.Node) {
	for _, n := range styles.Children("*") {
		switch n.Name {
		case "style":
			s.styles[n.Attr("name")] = n
		case "list-style":
			s.listStyles[n.Attr("name")] = n
		case "outline-style":
			s.outline.style, s.listStyles[n.Attr("name")] = n, n
		}
	}
}

// property returns an attribute of a group in an element's style, or in those that it inherits from.
func (s *odfStyles) property(n *office.Node, group, name string) string {
	style := s.styles[n.Attr("style-name")]
	for i := 0; style != nil && i < maxInherited; i++ {
		if value := style.Child(group).Attr(name); value != "" {
			return value
		}
		style = s.styles[style.Attr("parent-style-name")]
	}
	return ""
}

func (s *odfStyles) isTitle(n *office.Node) bool {
	name := n.Attr("style-name")
	return name == "Title" || s.styles[name].Attr("parent-style-name") == "Title"
}

func (s *odfStyles) breakAt(n *office.Node, group, side string) string {
	if s.property(n, group, side) == "page" || side == "break-before" && s.styles[n.Attr("style-name")].Attr("master-page-name") != "" {
		return softOrHard
	}
	return ""
}

func (o *odf) list(n *office.Node, in listPlace) (blocks []block) {
	if in.list != nil {
		in.depth = levelOf(in.depth + 1)
	} else {
		style := n.Attr("style-name")
		if in.list = o.lists["#"+n.Attr("continue-list")]; in.list == nil && n.Attr("continue-numbering") == "true" {
			in.list = o.lists[style]
		}
		in.list = cmp.Or(in.list, &odfList{style: o.listStyles[style]})
		if o.lists[style] = in.list; n.Attr("id") != "" {
			o.lists["#"+n.Attr("id")] = in.list
		}
	}
	for _, item := range n.Children("*") {
		in.label = ""
		if first := item.Children("*"); item.Name == "list-item" && len(first) > 0 && first[0].Name != "list" {
			in.label = in.list.label(in.depth, item)
			if in.list.style == nil {
				in.label = "-"
			}
		}
		blocks = append(blocks, o.blocksIn(item, in)...)
	}
	return blocks
}

func (l *odfList) level(depth int) *office.Node {
	levels := l.style.Children("*")
	for _, n := range levels[:min(len(levels), 2*listLevels)] {
		if n.Int("level", 1) == depth+1 {
			return n
		}
	}
	return nil
}

// label counts an item, and returns its bullet or number.
func (l *odfList) label(depth int, item *office.Node) string {
	const maxAffix = 100
	level := l.level(depth)
	if l.next(depth); item.Attr("start-value") != "" {
		l.counter[depth] = item.Int("start-value", 1) - level.Int("start-value", 1) + 1
	}
	switch {
	case level == nil:
		return ""
	case strings.HasSuffix(level.Name, "-bullet"), strings.HasSuffix(level.Name, "-image"), len(level.Attr("num-prefix")+level.Attr("num-suffix")) > maxAffix:
		return "-"
	}
	var numbers []string
	for i := levelOf(depth + 1 - level.Int("display-levels", 1)); i <= depth; i++ {
		if i < depth {
			l.counter[i] = max(l.counter[i], 1)
		}
		if number := numeral(l.level(i).Int("start-value", 1)+l.counter[i]-1, l.level(i).Attr("num-format")); number != "" {
			numbers = append(numbers, number)
		}
	}
	return strings.TrimSpace(level.Attr("num-prefix") + strings.Join(numbers, ".") + level.Attr("num-suffix"))
}
