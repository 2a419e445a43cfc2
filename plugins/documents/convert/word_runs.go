package convert

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/mcprun/mcprun/plugins/formats/office"
)

// inline writes what is in a paragraph, or in a part of one.
func (w *word) inline(l *line, parent *office.Node) {
	for _, n := range parent.Children("*") {
		switch n.Name {
		case "t":
			properties := parent.Child("rPr")
			l.strike(isOn(properties.Child("strike")) || isOn(properties.Child("dstrike")))
			l.write(n.Text(), properties.Child("vertAlign").Attr("val") == "superscript")
		case "pPr", "rPr", "sdtPr", "instrText", "delText", "rt":
		case "del", "moveFrom":
			w.tracked = true
		case "ins", "moveTo":
			w.tracked = true
			w.inline(l, n)
		case "AlternateContent":
			w.inline(l, alternative(n))
		case "hyperlink":
			var inner line
			w.inline(&inner, n)
			inner.strike(false)
			l.text.WriteString(link(inner.text.String(), w.links[n.Link("id")].Target))
			l.after = append(l.after, inner.after...)
			w.spend(len(w.links[n.Link("id")].Target))
		case "footnoteReference", "endnoteReference", "commentReference":
			w.note(l, strings.TrimSuffix(n.Name, "Reference"), n.Attr("id"))
		case "txbxContent":
			l.after = append(l.after, w.blocksIn(n)...)
		case "f", "sSup", "sSub", "sSubSup", "rad", "d", "nary":
			w.formula(l, n)
		default:
			l.text.WriteString(character(n))
			w.embedded(l, n)
			w.inline(l, n)
		}
	}
}

// character returns what an element stands for, if that is one character.
func character(n *office.Node) string {
	switch n.Name {
	case "tab", "ptab":
		return "\t"
	case "br", "cr":
		if n.Attr("type") == "page" {
			return hardBreak
		}
		return "\n"
	case "lastRenderedPageBreak":
		return softBreak
	case "noBreakHyphen":
		return "-"
	case "sym":
		if code, err := strconv.ParseUint(n.Attr("char"), 16, 16); err == nil && code >= ' ' {
			return symbol(n.Attr("font"), rune(code))
		}
	case "checkBox":
		if isOn(cmp.Or(n.Child("checked"), n.Child("default"))) {
			return "☒"
		}
		return "☐"
	case "textpath": // WordArt, such as a watermark
		return n.Attr("string")
	}
	return ""
}

// symbol knows the ticks and boxes of Wingdings, which carry meaning in a form.
func symbol(font string, code rune) string {
	if i := strings.IndexByte("\xfb\xfc\xfd\xfe\xa8\x6f", byte(code)); i >= 0 && font == "Wingdings" {
		return string([]rune("✗✓☒☑☐☐")[i])
	}
	return string(code)
}

func (w *word) embedded(l *line, n *office.Node) {
	switch n.Name {
	case "blip", "imagedata":
		w.pictures = true
	case "docPr":
		l.after = append(l.after, picture(n.Attr("descr"))...)
	case "graphicData":
		l.after = append(l.after, w.graphic(w.file, w.links, n)...)
	}
}

// note shows a note once, so that none can refer to itself without end.
func (w *word) note(l *line, kind, id string) {
	n, ok := w.notes[[2]string{kind, id}]
	if !ok {
		return
	}
	delete(w.notes, [2]string{kind, id})
	notes := w.notes
	w.notes = nil // a note has no notes
	text := w.within(n.Node, n.links)
	if w.notes = notes; kind == "comment" {
		l.after = append(l.after, comment(n.Attr("author"), text))
		return
	}
	w.noteCount++
	mark := "[^" + strconv.Itoa(w.noteCount) + "]"
	l.text.WriteString(mark)
	l.after = append(l.after, block{text: mark + ": " + oneLine(text), aside: true, item: true})
}

// formula writes a part of an equation as one would type it.
func (w *word) formula(l *line, n *office.Node) {
	sign := func(name, otherwise string) string { return cmp.Or(n.Child(n.Name+"Pr", name).Attr("val"), otherwise) }
	before := map[string]string{"den": "/", "sup": "^", "sub": "_"}
	l.text.WriteString(map[string]string{"rad": "√", "nary": sign("chr", "∫"), "d": sign("begChr", "(")}[n.Name])
	for _, part := range n.Children("*") {
		var inner line
		w.inline(&inner, part)
		text := inner.text.String()
		if len([]rune(text)) > 1 && (part.Name != "e" || n.Name == "rad") {
			text = "(" + text + ")"
		}
		if text != "" {
			l.text.WriteString(before[part.Name] + text)
		}
	}
	if n.Name == "d" {
		l.text.WriteString(sign("endChr", ")"))
	}
}
