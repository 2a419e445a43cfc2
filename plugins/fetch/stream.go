package main

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

var segmentID = regexp.MustCompile(`^(.*)S:([0-9a-f]+)$`)

// placeStreamed does what the inline scripts of a streamed React page do. Its
// late content arrives in a hidden element with an id such as S:0, and belongs
// where the template B:0 and a fallback are, or the template P:0.
func placeStreamed(document *html.Node) {
	templates := map[string]*html.Node{}
	var segments []*html.Node
	for node := range document.Descendants() {
		switch id := attribute(node.Attr, "id"); {
		case !strings.Contains(id, ":"):
		case tag(node) == "template":
			templates[id] = node
		case segmentID.MatchString(id):
			segments = append(segments, node)
		}
	}
	for _, segment := range segments {
		id := attribute(segment.Attr, "id")
		place := templates[segmentID.ReplaceAllString(id, "${1}P:$2")]
		boundary := templates[segmentID.ReplaceAllString(id, "${1}B:$2")]
		if place == nil {
			place = boundary
		}
		if place == nil || place.Parent == nil || slices.Contains(slices.Collect(place.Ancestors()), segment) {
			segment.Attr = nil // it is shown where it is
			continue
		}
		if place == boundary {
			removeFallback(place)
		}
		for node := range children(segment) {
			segment.RemoveChild(node)
			place.Parent.InsertBefore(node, place)
		}
		place.Parent.RemoveChild(place)
	}
}

// removeFallback removes what follows a template up to the comment that ends
// its boundary, if there is one. Boundaries nest.
func removeFallback(template *html.Node) {
	depth := 0
	for end := template.NextSibling; end != nil; end = end.NextSibling {
		switch {
		case end.Type != html.CommentNode:
		case strings.HasPrefix(end.Data, "$"):
			depth++
		case end.Data == "/$" && depth > 0:
			depth--
		case end.Data == "/$":
			for template.NextSibling != end {
				template.Parent.RemoveChild(template.NextSibling)
			}
			return
		}
	}
}
