package pdf

import (
	"strings"

	"github.com/mcprun/mcprun/plugins/formats/pdf/font"
	"github.com/mcprun/mcprun/plugins/formats/pdf/layout"
	"github.com/mcprun/mcprun/plugins/formats/pdf/object"
)

// Bits of an annotation's flags, and of a form field's.
const (
	hidden     = 1<<1 | 1<<5
	password   = 1 << 13
	pushButton = 1 << 16
)

// annotate draws a page's form fields and stamps, and returns its comments.
func (c *canvas) annotate(page object.Value) string {
	var comments strings.Builder
	for a := range page.Key("Annots").Each {
		kind := a.Key("Subtype").Name()
		if kind == "Link" || kind == "Popup" || a.Key("F").Int()&hidden != 0 {
			continue
		}
		c.state, c.tag, c.actual = state{transform: flip, stretch: 1}, nil, nil
		before, place := c.glyphs, boxOf(a.Key("Rect"))
		value, isBox := fieldValue(a)
		if !isBox && (kind == "Widget" || kind == "FreeText" || kind == "Stamp" || kind == "Watermark") {
			c.drawAppearance(a, place)
		}
		// A program that fills a form in may leave the drawing to the viewer.
		if c.glyphs == before && value != "" {
			size := min(max(place.y1-place.y0-2, 4), 10)
			c.draw(&layout.Glyph{Text: value, X: place.x0 + 1, Y: -max(place.y0+2, place.y1-1.3*size), DX: 1, Width: max(place.x1-place.x0-3, 1), Size: size}, false)
		}
		text := strings.TrimSpace(font.Plain(a.Key("Contents").Text()))
		if kind != "Widget" && c.glyphs == before && text != "" && c.file.Spend(100*len(text)) {
			comments.WriteString("\n\n[Comment")
			if author := font.Plain(a.Key("T").Text()); author != "" && c.file.Spend(100*len(author)) {
				comments.WriteString(" by " + author)
			}
			comments.WriteString(": " + text + "]")
		}
	}
	return comments.String()
}

// fieldValue returns what is filled in, and whether the field is a box to tick.
func fieldValue(widget object.Value) (text string, isBox bool) {
	const maxValue = 10000
	flags := inherited(widget, "Ff").Int()
	switch kind := inherited(widget, "FT").Name(); {
	case kind == "Btn" && flags&pushButton == 0:
		if state := widget.Key("AS").Or(inherited(widget, "V")).Name(); state != "" && state != "Off" {
			return "[x]", true
		}
		return "[ ]", true
	case kind == "Tx" && flags&password == 0, kind == "Ch":
		for value := range inherited(widget, "V").Each {
			if len(text) < maxValue {
				text += " " + font.Plain(value.Text())
			}
		}
	}
	return strings.TrimSpace(text), false
}

// drawAppearance fits an annotation's form to its place.
func (c *canvas) drawAppearance(a object.Value, place box) {
	form := a.Key("AP").Key("N")
	if !form.IsStream() {
		form = form.Key(a.Key("AS").Name())
	}
	drawn := boxOf(form.Key("BBox")).through(matrixOf(form.Key("Matrix")))
	if !form.IsStream() || drawn.area() == 0 {
		return
	}
	across, up := (place.x1-place.x0)/(drawn.x1-drawn.x0), (place.y1-place.y0)/(drawn.y1-drawn.y0)
	c.drawForm(form, c.file.Root().Key("AcroForm").Key("DR"), matrix{across, 0, 0, up, place.x0 - across*drawn.x0, place.y0 - up*drawn.y0})
}
