package main

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
)

// unrendered elements hold no text that a browser would ever show.
var unrendered = setOf("head title script style link meta datalist rp noembed defs symbol metadata desc annotation-xml")

func removeUnrendered(parent *html.Node) {
	for node := range children(parent) {
		switch name := tag(node); {
		case node.Type == html.CommentNode, node.Type == html.DoctypeNode,
			unrendered[name] && (name != "title" || node.Namespace != "svg"), // an icon's title says what it means
			name == "template" && !has(node, "shadowrootmode"):
			parent.RemoveChild(node)
		default:
			removeUnrendered(node)
		}
	}
}

// An omission takes a page's hidden parts and its furniture (menus, sidebars and
// footers) out of it. It goes by what the markup says of an element, and never
// by how its text scores, so whatever is in doubt stays.
type omission struct {
	// controlled holds the ids of what a button or a tab can reveal.
	controlled map[string]bool
	// contentWords is the size of what the page marks as main or article.
	contentWords int
	candidates   map[*html.Node]size

	hidden, furniture size
}

// A size describes an element with all that is in it.
type size struct {
	words, linked int
	main, vital   bool // it holds the main element; or that, an article, a title or tabs
}

func (s *size) add(other size) {
	s.words, s.linked = s.words+other.words, s.linked+other.linked
	s.main, s.vital = s.main || other.main, s.vital || other.vital
}

// omit returns a note on what it took out, or "".
func omit(document *html.Node) string {
	o := omission{controlled: map[string]bool{}, candidates: map[*html.Node]size{}}
	for node := range document.Descendants() {
		for id := range strings.FieldsSeq(attribute(node.Attr, "aria-controls")) {
			o.controlled[id] = true
		}
	}
	whole := o.measure(document, false)
	if rest := whole.words - o.removeFurniture(document, false).words; rest > 0 {
		o.furniture = o.removeFurniture(document, true)
	}
	var parts []string
	if o.furniture.words > 1 || o.furniture.linked > 0 { // one word and no link is a menu's button
		parts = append(parts, countWords(o.furniture.words)+" of navigation, sidebars and footers")
	}
	if o.hidden.words > 0 {
		parts = append(parts, countWords(o.hidden.words)+" that the page hides")
	}
	if parts == nil {
		return ""
	}
	return "[Left out: " + strings.Join(parts, ", and ") + ". For everything, call fetch with full=true.]"
}

func countWords(n int) string {
	if n == 1 {
		return "1 word"
	}
	return fmt.Sprintf("%d words", n)
}

// measure removes what is hidden in node, and notes what may be furniture.
func (o *omission) measure(node *html.Node, inContent bool) (s size) {
	if node.Type == html.TextNode {
		for range strings.FieldsSeq(node.Data) {
			s.words++
		}
		return s
	}
	name, role := tag(node), attribute(node.Attr, "role")
	s.main = name == "main" || role == "main"
	content := s.main || name == "article"
	s.vital = content || name == "h1" || role == "tablist" || role == "tab"
	for child := range children(node) {
		before := o.contentWords
		// A page that hides its main element shows it once its scripts have run.
		if inner := o.measure(child, inContent || content); o.hides(child) && !inner.main {
			o.hidden.add(inner)
			o.contentWords = before
			node.RemoveChild(child)
		} else {
			s.add(inner)
		}
	}
	if name == "a" && has(node, "href") {
		s.linked = s.words
	}
	if content && !inContent {
		o.contentWords += s.words
	}
	if isNavigation(node) && role != "tablist" || !inContent && namedAsFurniture(node) {
		o.candidates[node] = s
	}
	return s
}

func (o *omission) hides(node *html.Node) bool {
	name := tag(node)
	hidden := has(node, "hidden") && attribute(node.Attr, "hidden") != "until-found" ||
		inlineDisplay(node) == "none" || name == "dialog" && !has(node, "open")
	if !hidden || name == "html" || name == "body" {
		return false
	}
	return attribute(node.Attr, "role") != "tabpanel" && !o.controlled[attribute(node.Attr, "id")] && !named(node, panelNames)
}

var (
	panelNames     = setOf("tab tabs tabpanel tabpane tabcontent tabitem tabbed accordion collapse collapsible")
	furnitureNames = setOf(`nav navbar navigation navheader navfooter topnav subnav sidenav menu menubar sidebar sphinxsidebar
		breadcrumb breadcrumbs footer masthead cookie cookies consent`)
	furnitureRoles = setOf("banner contentinfo search menubar")
)

// named reports whether an element's id or classes have one of these words.
func named(node *html.Node, names map[string]bool) bool {
	words := strings.ToLower(attribute(node.Attr, "class") + " " + attribute(node.Attr, "id"))
	return slices.ContainsFunc(strings.FieldsFunc(words, func(r rune) bool { return !unicode.IsLetter(r) }), func(word string) bool { return names[word] })
}

func isNavigation(node *html.Node) bool {
	return tag(node) == "nav" || attribute(node.Attr, "role") == "navigation"
}

func namedAsFurniture(node *html.Node) bool {
	switch tag(node) {
	case "header", "footer", "aside":
		return true
	case "div", "ul", "section", "form":
		return furnitureRoles[attribute(node.Attr, "role")] || named(node, furnitureNames)
	}
	return false
}

func (o *omission) isFurniture(node *html.Node) bool {
	s, candidate := o.candidates[node]
	switch {
	case !candidate || s.vital:
		return false
	case isNavigation(node), 3*s.linked > 2*s.words:
		return true
	case (tag(node) == "aside" || tag(node) == "header") && !named(node, furnitureNames):
		return false // prose there is often a warning or a lead
	}
	return 4*s.words < o.contentWords // small, and beside what the page marks as its content
}

// removeFurniture returns the size of the furniture under parent, and with
// remove, takes it out.
func (o *omission) removeFurniture(parent *html.Node, remove bool) (s size) {
	for node := range children(parent) {
		if !o.isFurniture(node) {
			s.add(o.removeFurniture(node, remove))
		} else if s.add(o.candidates[node]); remove {
			node.FirstChild, node.LastChild = nil, nil // the element stays, to keep its neighbours apart
		}
	}
	return s
}
