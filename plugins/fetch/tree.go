package main

import (
	"iter"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// blockTags are the elements that a browser sets apart from the text around them.
var blockTags = setOf(`address article aside blockquote caption center dd details dialog dir div dl dt fieldset figcaption
	figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li listing main menu nav ol p plaintext pre search section
	summary table tbody td tfoot th thead tr ul xmp`)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// tag returns an element's name, or "" for any other node.
func tag(node *html.Node) string {
	if node == nil || node.Type != html.ElementNode {
		return ""
	}
	return node.Data
}

func attribute(attributes []html.Attribute, name string) string {
	for _, a := range attributes {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

func has(node *html.Node, name string) bool {
	return slices.ContainsFunc(node.Attr, func(a html.Attribute) bool { return a.Key == name })
}

// inlineDisplay returns the display that an element's style attribute gives it.
func inlineDisplay(node *html.Node) string {
	return declared(attribute(node.Attr, "style"), "display")
}

// declared returns the first word of a property's last value among CSS declarations.
func declared(declarations, property string) (value string) {
	for declaration := range strings.SplitSeq(declarations, ";") {
		if name, rest, _ := strings.Cut(declaration, ":"); strings.EqualFold(strings.TrimSpace(name), property) {
			value, _, _ = strings.Cut(strings.TrimSpace(strings.ReplaceAll(rest, "!", " ")), " ")
		}
	}
	return strings.ToLower(value)
}

// children lets its caller remove or replace the child in hand.
func children(parent *html.Node) iter.Seq[*html.Node] {
	return func(yield func(*html.Node) bool) {
		for node := parent.FirstChild; node != nil; {
			next := node.NextSibling
			if !yield(node) {
				return
			}
			node = next
		}
	}
}

func textOf(node *html.Node) string {
	var text strings.Builder
	for n := range node.Descendants() {
		if n.Type == html.TextNode {
			text.WriteString(n.Data)
		}
	}
	return text.String()
}

func newText(text string) *html.Node { return &html.Node{Type: html.TextNode, Data: text} }

func newElement(name string) *html.Node {
	node := &html.Node{Type: html.ElementNode}
	rename(node, name)
	return node
}

func rename(node *html.Node, name string) {
	node.Data, node.DataAtom, node.Namespace = name, atom.Lookup([]byte(name)), ""
}

// setText replaces all that is in an element.
func setText(node *html.Node, text string) {
	node.FirstChild, node.LastChild = nil, nil
	node.AppendChild(newText(text))
}

func surround(node *html.Node, before, after string) {
	node.InsertBefore(newText(before), node.FirstChild)
	node.AppendChild(newText(after))
}
