package main

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
)

// maxMatches bounds the work of matching a page's style rules to its elements.
const maxMatches = 500_000

// styles holds the rules of a page's style elements that set things apart.
type styles struct {
	boxes      cascadia.SelectorGroup // elements that get a box of their own
	containers cascadia.SelectorGroup // elements whose children each get one
	matches    int
}

func isContainer(display string) bool {
	return strings.HasSuffix(display, "flex") || strings.HasSuffix(display, "grid")
}

func isBox(display string) bool {
	return display == "block" || display == "flex" || display == "grid" || display == "list-item" || display == "flow-root" || strings.HasPrefix(display, "table")
}

// readStyles ignores the cascade and media queries: a rule too many adds only a space.
func readStyles(document *html.Node) *styles {
	s := new(styles)
	for node := range document.Descendants() {
		if tag(node) != "style" {
			continue
		}
		for rule := range strings.SplitSeq(textOf(node), "}") {
			open := strings.LastIndexByte(rule, '{')
			if open < 0 {
				continue
			}
			display, float := declared(rule[open+1:], "display"), declared(rule[open+1:], "float")
			box := isBox(display) || float == "right"
			if !box && !isContainer(display) {
				continue
			}
			selectors, err := cascadia.ParseGroup(strings.TrimSpace(rule[strings.LastIndexAny(rule[:open], "{;")+1 : open]))
			if err != nil {
				continue
			}
			if box {
				s.boxes = append(s.boxes, selectors...)
			}
			if isContainer(display) {
				s.containers = append(s.containers, selectors...)
			}
		}
	}
	return s
}

// setApart reports whether a style, or a class of the common frameworks, gives an element a box of its own.
func (s *styles) setApart(node *html.Node) bool {
	if display := inlineDisplay(node); isBox(display) || display == "none" || has(node, "hidden") ||
		isContainer(inlineDisplay(node.Parent)) ||
		hasClass(node, boxClasses) || hasClass(node.Parent, containerClasses) {
		return true
	}
	s.matches += len(s.boxes) + len(s.containers)
	return s.matches < maxMatches && (s.boxes.Match(node) || s.containers.Match(node.Parent))
}

var (
	boxClasses       = setOf("block flex grid d-block d-flex d-grid badge sr-only visually-hidden")
	containerClasses = setOf("flex inline-flex grid inline-grid d-flex d-inline-flex d-grid")
	// boxTags are inline, but drawn as a thing of their own.
	boxTags = setOf("br button select option optgroup textarea input svg text tspan foreignObject title math noscript")
	// wordTags each hold whole words, so that two side by side are two things.
	wordTags  = setOf("a label time kbd")
	proseTags = setOf("p h1 h2 h3 h4 h5 h6 span a b i em strong font")
)

func hasClass(node *html.Node, names map[string]bool) bool {
	return slices.ContainsFunc(strings.Fields(attribute(node.Attr, "class")), func(class string) bool { return names[class] })
}

// A separator puts a space between two texts that touch in the markup, and
// would not on the screen.
type separator struct {
	styles *styles
	last   string       // the text before, or "" if it ended in a space
	edges  []*html.Node // the elements that have ended or begun since
	// sides are the outermost element that has ended, and the first that has begun.
	sides [2]*html.Node
	// inCode says that both sides are in one piece of code.
	inCode bool
}

func separate(document *html.Node, s *styles) { (&separator{styles: s}).walk(document, false) }

func (s *separator) walk(parent *html.Node, inCode bool) {
	for node := range children(parent) {
		if node.Type == html.TextNode {
			s.text(node)
			continue
		}
		if s.last != "" && s.sides[1] == nil {
			s.sides[1], s.inCode = node, inCode
		}
		s.edge(node)
		if tag(node) == "pre" { // see codeText
			s.last = ""
		} else {
			s.walk(node, inCode || tag(node) == "code")
		}
		s.edge(node)
		if s.sides[1] == nil {
			s.sides[0] = node
		}
	}
}

func (s *separator) edge(node *html.Node) {
	if s.last != "" {
		s.edges = append(s.edges, node)
	}
}

func (s *separator) text(node *html.Node) {
	text := node.Data
	if text == "" {
		return
	}
	if first, _ := utf8.DecodeRuneInString(text); s.last != "" && !unicode.IsSpace(first) && s.apart(text) {
		if node.Data = " " + text; s.sides[1] != nil { // code and emphasis lose a space inside them
			s.sides[1].Parent.InsertBefore(newText(" "), s.sides[1])
		}
	}
	s.last, s.edges, s.sides = text, s.edges[:0], [2]*html.Node{}
	if end, _ := utf8.DecodeLastRuneInString(text); unicode.IsSpace(end) {
		s.last = ""
	}
}

func (s *separator) apart(next string) bool {
	if slices.ContainsFunc(s.edges, func(n *html.Node) bool { return blockTags[n.Data] || boxTags[n.Data] }) {
		return true
	}
	end, _ := utf8.DecodeLastRuneInString(s.last)
	start, _ := utf8.DecodeRuneInString(next)
	if !isWordPart(end) && !isWordPart(start) {
		return false
	}
	return slices.ContainsFunc(s.edges, s.styles.setApart) || !s.inCode && isWordPart(start) && s.likelyApart(end, start, next)
}

func isWordPart(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }

// likelyApart judges two elements side by side, whose style is in a file that
// is not fetched. Two words run together mislead more than one word in halves,
// so they are apart unless they look like the pieces of one word.
func (s *separator) likelyApart(end, start rune, next string) bool {
	left, right := tag(s.sides[0]), tag(s.sides[1])
	switch {
	case left == "" || right == "", !isWordPart(end) && !strings.ContainsRune(":%)]>!?", end):
		return false
	case left == "sup" || left == "sub" || right == "sup" || right == "sub" || right == "rt":
		return false
	case wordTags[left] || wordTags[right]:
		return true
	case unicode.In(end, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai):
		return !proseTags[tag(s.sides[0].Parent)]
	case !unicode.IsLetter(end) || !unicode.IsLetter(start):
		return true
	case utf8.RuneCountInString(s.last) == 1 || utf8.RuneCountInString(next) == 1:
		return false // an initial, or letters that are styled one by one
	}
	return unicode.IsUpper(start) || !proseTags[tag(s.sides[0].Parent)]
}
