package main

import (
	"cmp"
	"net/url"
	"strings"

	"golang.org/x/net/html"
)

// simplify makes links absolute, and rewrites the elements whose text the
// converter would lose into ones that it knows.
func simplify(parent *html.Node, address *url.URL, inCode bool) {
	for node := range children(parent) {
		if node.Type != html.ElementNode {
			continue
		}
		for i, a := range node.Attr {
			if a.Key == "href" || a.Key == "src" || a.Key == "data" {
				node.Attr[i].Val = absolute(address, a.Val)
			}
		}
		simplifyElement(node, inCode)
		simplify(node, address, inCode || codeTags[node.Data])
	}
}

// codeTags are written as code, which has no markup inside.
var codeTags = setOf("code kbd samp tt var")

func absolute(address *url.URL, reference string) string {
	target, err := address.Parse(strings.TrimSpace(reference))
	if err != nil || target.Scheme == "data" || target.Scheme == "javascript" || strings.TrimSpace(reference) == "" {
		return "" // an inline image is kilobytes of noise
	}
	return target.String()
}

func simplifyElement(node *html.Node, inCode bool) {
	switch node.Data {
	case "pre", "xmp", "listing", "plaintext":
		rename(node, "pre")
		for inner := range node.Descendants() {
			if tag(inner) == "code" { // its class may name the language
				node.Attr = []html.Attribute{{Key: "class", Val: attribute(inner.Attr, "class") + " " + attribute(node.Attr, "class")}}
				break
			}
		}
		setText(node, codeText(node))
		// Inside a link or a heading it is written inline.
		node.Parent.InsertBefore(newText(" "), node)
		node.Parent.InsertBefore(newText(" "), node.NextSibling)
	case "code", "kbd", "samp", "tt", "var":
		for inner := range node.Descendants() {
			if name := tag(inner); blockTags[name] && name != "div" { // one line of code cannot hold it
				rename(node, "span")
				break
			}
		}
	case "menu", "dir":
		rename(node, "ul")
	case "noscript", "textarea", "template":
		rename(node, "span")
	case "input":
		rename(node, "span")
		setText(node, inputText(node))
	case "img":
		if attribute(node.Attr, "src") == "" || inCode {
			rename(node, "span")
			setText(node, padded(attribute(node.Attr, "alt")))
		}
	case "iframe", "frame", "embed", "object", "video", "audio":
		linkEmbedded(node)
	case "noframes":
		setText(node, "") // markup as text, in place of the frames that are linked
	case "rt":
		surround(node, "(", ")")
	case "q":
		surround(node, "“", "”")
	case "sup":
		if inCode {
			surround(node, "^", "")
		}
	case "math":
		rename(node, "span")
		setText(node, mathText(node))
	}
}

func padded(text string) string {
	if text == "" {
		return ""
	}
	return " " + text + " "
}

func inputText(input *html.Node) string {
	switch strings.ToLower(attribute(input.Attr, "type")) {
	case "hidden", "password":
		return ""
	case "checkbox", "radio":
		if has(input, "checked") {
			return " ☑ "
		}
		return " ☐ "
	}
	return padded(attribute(input.Attr, "value"))
}

// linkEmbedded turns a frame or a player into a link to what it shows.
func linkEmbedded(node *html.Node) {
	target := cmp.Or(attribute(node.Attr, "src"), attribute(node.Attr, "data"))
	link := newElement("a")
	link.Attr = []html.Attribute{{Key: "href", Val: target}}
	for source := range node.ChildNodes() {
		if tag(source) == "source" && target == "" {
			link.Attr[0].Val = attribute(source.Attr, "src")
		}
	}
	label := strings.TrimSuffix("Embedded "+node.Data+": "+attribute(node.Attr, "title"), ": ")
	if has(node, "srcdoc") {
		label += " (raw=true gives its source)"
	} else if link.Attr[0].Val == "" {
		label = ""
	}
	setText(link, padded(label))
	if node.Data == "iframe" {
		setText(node, "") // the parser takes what is inside for text
	}
	rename(node, "span")
	node.InsertBefore(link, node.FirstChild)
}

// mathText returns a formula's TeX if the page has it, or else writes it in a line.
func mathText(node *html.Node) string {
	if node.Type == html.TextNode {
		return strings.TrimSpace(node.Data)
	}
	if tex := attribute(node.Attr, "alttext"); tex != "" {
		return tex
	}
	var parts []string
	for child := range node.ChildNodes() {
		if part := mathText(child); tag(child) == "annotation" {
			return part
		} else if part != "" {
			parts = append(parts, part)
		}
	}
	operators := map[string]string{"mfrac": "/", "msup": "^", "msub": "_", "msubsup": "_^", "mover": "^", "munder": "_", "munderover": "_^"}[node.Data]
	switch {
	case operators != "" && len(parts) == len(operators)+1:
		text := "{" + parts[0] + "}"
		for i := range operators {
			text += operators[i:i+1] + "{" + parts[i+1] + "}"
		}
		return text
	case node.Data == "msqrt" || node.Data == "mroot" || node.Data == "mtr":
		return node.Data[1:] + "(" + strings.Join(parts, " ") + ")"
	}
	return strings.Join(parts, " ")
}

var (
	lineClasses   = setOf("line code-line token-line ec-line cm-line")
	numberClasses = setOf("lineno linenos line-number linenumber ln lnt source-line-no sourceLineNo")
)

// codeText returns a code block's text. Highlighters often put each line in an
// element, with no line break between them.
func codeText(pre *html.Node) string {
	var text []byte
	endWith := func(c byte) {
		if n := len(text); n > 0 && text[n-1] != '\n' && text[n-1] != c {
			text = append(text, c)
		}
	}
	var write func(*html.Node)
	write = func(parent *html.Node) {
		for node := range parent.ChildNodes() {
			switch name := tag(node); {
			case node.Type == html.TextNode:
				text = append(text, node.Data...)
			case name == "br":
				text = append(text, '\n')
			case name == "img":
				text = append(text, padded(attribute(node.Attr, "alt"))...)
			case name == "sup":
				text = append(text, '^')
				write(node)
			case name == "td", name == "th", name == "button", hasClass(node, numberClasses):
				endWith(' ')
				write(node)
				endWith(' ')
			case blockTags[name], isBox(inlineDisplay(node)), hasClass(node, lineClasses):
				endWith('\n')
				write(node)
				if next := node.NextSibling; next == nil || next.Type != html.TextNode || !strings.HasPrefix(next.Data, "\n") {
					endWith('\n')
				}
			default:
				write(node)
			}
		}
	}
	write(pre)
	return string(text)
}
