package convert

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/mcprun/mcprun/plugins/formats/office"
)

// maxInherited bounds a chain of styles, which may be a loop.
const maxInherited = 20

// wordStyles says which paragraphs are headings, and numbers those in lists.
type wordStyles struct {
	styles map[string]*office.Node
	lists  map[string]*wordList
}

// A wordList is one use of a definition. Those of one definition count together.
type wordList struct {
	levels  [listLevels]*office.Node
	restart [listLevels]*office.Node // where this use starts a level anew
	*wordCount
}

type wordCount struct {
	counter
	starts [listLevels]int
}

func newWordStyles(styles, numbering *office.Node) wordStyles {
	s := wordStyles{map[string]*office.Node{}, map[string]*wordList{}}
	for _, n := range styles.Children("style") {
		s.styles[n.Attr("styleId")] = n
	}
	definitions, named := map[string]wordList{}, map[string]wordList{}
	for _, n := range numbering.Children("abstractNum") {
		list := wordList{wordCount: &wordCount{}}
		for _, level := range n.Children("lvl") {
			i := levelOf(level.Int("ilvl", 0))
			list.levels[i], list.starts[i] = level, level.Child("start").Int("val", 1)
		}
		definitions[n.Attr("abstractNumId")], named[n.Child("styleLink").Attr("val")] = list, list
	}
	for _, n := range numbering.Children("abstractNum") {
		if style := n.Child("numStyleLink").Attr("val"); style != "" {
			definitions[n.Attr("abstractNumId")] = named[style]
		}
	}
	for _, n := range numbering.Children("num") {
		list := definitions[n.Child("abstractNumId").Attr("val")]
		for _, override := range n.Children("lvlOverride") {
			i := levelOf(override.Int("ilvl", 0))
			list.levels[i], list.restart[i] = cmp.Or(override.Child("lvl"), list.levels[i]), override.Child("startOverride")
		}
		if list.wordCount != nil {
			s.lists[n.Attr("numId")] = &list
		}
	}
	return s
}

func levelOf(n int) int { return min(max(n, 0), listLevels-1) }

// property returns a paragraph's own, or else its style's.
func (s wordStyles) property(properties *office.Node, path ...string) *office.Node {
	style := s.styles[properties.Child("pStyle").Attr("val")]
	for range maxInherited {
		if found := properties.Child(path...); found != nil || style == nil {
			return found
		}
		properties, style = style.Child("pPr"), s.styles[style.Child("basedOn").Attr("val")]
	}
	return nil
}

func (s wordStyles) headingLevel(properties *office.Node) int {
	const bodyText = 9
	id := properties.Child("pStyle").Attr("val")
	name := strings.ToLower(cmp.Or(s.styles[id].Child("name").Attr("val"), id))
	if number, ok := strings.CutPrefix(name, "heading"); ok {
		if level, err := strconv.Atoi(strings.TrimSpace(number)); err == nil {
			return level
		}
	}
	if level := s.property(properties, "outlineLvl").Int("val", bodyText); level < bodyText {
		return level + 1
	}
	if name == "title" {
		return 1
	}
	return 0
}

// label counts a paragraph if it is in a list, and returns its bullet or number.
func (s wordStyles) label(properties *office.Node) (label string, depth int) {
	const maxLabel = 100
	list := s.lists[s.property(properties, "numPr", "numId").Attr("val")]
	depth = levelOf(s.property(properties, "numPr", "ilvl").Int("val", 0))
	if list == nil || list.levels[depth] == nil {
		return "", 0
	}
	if restart := list.restart[depth]; restart != nil {
		list.counter[depth], list.starts[depth], list.restart[depth] = 0, restart.Int("val", 1), nil
	}
	list.next(depth)
	level := list.levels[depth]
	if label = level.Child("lvlText").Attr("val"); level.Child("numFmt").Attr("val") == "bullet" || len(label) > maxLabel {
		return "-", depth
	}
	for i := range depth + 1 {
		style := cmp.Or(list.levels[i].Child("numFmt").Attr("val"), "decimal")
		if isOn(level.Child("isLgl")) {
			style = "decimal"
		}
		list.counter[i] = max(list.counter[i], 1)
		label = strings.ReplaceAll(label, "%"+strconv.Itoa(i+1), numeral(list.starts[i]+list.counter[i]-1, style))
	}
	return strings.TrimSpace(label), depth
}
