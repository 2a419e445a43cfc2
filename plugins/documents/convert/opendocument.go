package convert

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/mcprun/mcprun/plugins/formats/office"
)

// An odf reads an OpenDocument text or presentation.
type odf struct {
	flow
	odfStyles
	noteCount int
}

func openOpenDocument(file *office.Package) (*Document, error) {
	common, err := file.Optional("styles.xml")
	s, scanErr := file.Scan(file.Main)
	if err = cmp.Or(err, scanErr); err != nil {
		return nil, err
	}
	o := &odf{odfStyles: newODFStyles()}
	o.learn(common.Child("styles"))
	for s.Child(0); s.Child(1) && !s.Is("body"); {
		if s.Is("automatic-styles") {
			o.learn(s.Tree())
		}
	}
	s.Child(2)
	if file.Kind == office.ODP {
		return o.presentation(s)
	}
	for o.err == nil && s.Child(3) {
		o.add(o.block(s.Tree(), listPlace{})...)
	}
	o.err = cmp.Or(o.err, s.Err())
	margins, pictures := map[string][]string{}, o.pictures
	for _, page := range common.Child("master-styles").Children("master-page") {
		for _, n := range page.Children("*") {
			if kind, _, _ := strings.Cut(n.Name, "-"); n.Attr("display") != "false" {
				margins[kind] = append(margins[kind], render(o.blocksIn(n, listPlace{})))
			}
		}
	}
	o.pictures = pictures // a logo is not a scan
	return o.document("OpenDocument text", margins["header"], margins["footer"])
}

func (o *odf) presentation(s *office.Scanner) (*Document, error) {
	var pages []Page
	for o.err == nil && s.Child(3) {
		if !s.Is("page") {
			continue
		}
		n := s.Tree()
		o.pictures = false
		blocks := o.shapes(n)
		pictures, notes := o.pictures, render(o.shapes(n.Child("notes")))
		o.pictures = pictures
		page := o.slidePage(blocks, notes, o.property(n, "drawing-page-properties", "visibility") == "hidden")
		pages = append(pages, page)
		o.spend(len(page.Text) + 100)
	}
	return &Document{
		Kind: "OpenDocument presentation", Unit: "slide", Count: len(pages), Warning: noWarning,
		Page: func(index, _ int, _ time.Time) (Page, error) { return pages[index], nil },
	}, cmp.Or(o.err, s.Err())
}

func (o *odf) shapes(parent *office.Node) []block {
	var shapes []shape
	var next shape // one whose position is not stated stays after the one before
	for _, n := range parent.Children("*") {
		if n.Name == "notes" {
			continue
		}
		if next.blocks, next.title = o.block(n, listPlace{}), n.Attr("class") == "title"; next.title {
			next.blocks = []block{paragraph(strings.TrimPrefix(render(next.blocks), "- "), 1, "", 0)}
		}
		if n.Attr("y") != "" {
			next.x, next.y = points(n.Attr("x")), points(n.Attr("y"))
		}
		shapes = append(shapes, next)
	}
	return inOrder(shapes)
}

func points(length string) float64 {
	number := strings.TrimRight(length, "cimnptx")
	value, _ := strconv.ParseFloat(number, 64)
	return value * cmp.Or(map[string]float64{"cm": 72 / 2.54, "mm": 72 / 25.4, "in": 72, "pc": 12}[length[len(number):]], 1)
}

func (o *odf) blocksIn(n *office.Node, in listPlace) (blocks []block) {
	for _, kid := range n.Children("*") {
		blocks = append(blocks, o.block(kid, in)...)
		if kid.Name == "p" || kid.Name == "h" {
			in.label = "" // it is the first paragraph's
		}
	}
	return blocks
}

func (o *odf) block(n *office.Node, in listPlace) []block {
	switch n.Name {
	case "p", "h":
		return o.paragraph(n, in)
	case "list":
		return o.list(n, in)
	case "table":
		return append([]block{{text: o.breakAt(n, "table-properties", "break-before")}}, o.table(n)...)
	case "soft-page-break":
		return []block{{text: softBreak}}
	case "tracked-changes":
		o.tracked = o.tracked || n.Child("changed-region") != nil
		return nil
	case "annotation":
		return []block{comment(n.Child("creator").Text(), render(o.blocksIn(n, listPlace{})))}
	case "image":
		o.pictures = true
	case "desc":
		return picture(n.Text())
	case "g":
		return o.shapes(n)
	}
	if strings.HasSuffix(n.Name, "-source") { // how an index is made
		return nil
	}
	return o.blocksIn(n, in)
}

func (o *odf) paragraph(n *office.Node, in listPlace) []block {
	var l line
	l.text.WriteString(o.breakAt(n, "paragraph-properties", "break-before"))
	o.inline(&l, n)
	l.text.WriteString(o.breakAt(n, "paragraph-properties", "break-after"))
	level := 0
	if n.Name == "h" {
		if level = max(n.Int("outline-level", 1), 1); in.list == nil && n.Attr("is-list-header") != "true" {
			in.label = o.outline.label(levelOf(level-1), nil)
		}
	} else if o.isTitle(n) {
		level = 1
	}
	return append([]block{paragraph(l.text.String(), level, in.label, in.depth)}, l.after...)
}

func (o *odf) inline(l *line, parent *office.Node) {
	const maxSpaces = 40
	for _, n := range parent.Kids {
		switch n.Name {
		case "":
			l.write(collapse(n.Chars), false)
		case "s":
			l.text.WriteString(strings.Repeat(" ", min(max(n.Int("c", 1), 1), maxSpaces)))
		case "tab":
			l.text.WriteString("\t")
		case "line-break":
			l.text.WriteString("\n")
		case "soft-page-break":
			l.text.WriteString(softBreak)
		case "ruby-text", "script":
		case "a", "span":
			var inner line
			o.inline(&inner, n)
			text := link(inner.text.String(), n.Attr("href"))
			if text != "" && cmp.Or(o.property(n, "text-properties", "text-line-through-style"), "none") != "none" {
				text = "~~" + text + "~~"
			}
			position := o.property(n, "text-properties", "text-position") // "super", or a percentage
			l.write(text, position != "" && (strings.HasPrefix(position, "super") || position[0] >= '1' && position[0] <= '9'))
			l.after = append(l.after, inner.after...)
		case "note":
			o.noteCount++
			mark := "[^" + strconv.Itoa(o.noteCount) + "]"
			l.text.WriteString(mark)
			l.after = append(l.after, block{text: mark + ": " + oneLine(render(o.blocksIn(n.Child("note-body"), listPlace{}))), aside: true, item: true})
		default:
			if n.Name == "frame" || n.Name == "annotation" || n.Attr("anchor-type") != "" || n.Child("p") != nil {
				l.after = append(l.after, o.block(n, listPlace{})...)
			} else {
				o.inline(l, n)
			}
		}
	}
}

// collapse makes one space of each run of white space, as the format has it.
func collapse(text string) string {
	if !strings.ContainsAny(text, "\n\r\t") && !strings.Contains(text, "  ") {
		return text
	}
	all := strings.Join(strings.FieldsFunc("."+text+".", func(r rune) bool { return r <= ' ' }), " ")
	return all[1 : len(all)-1]
}

func (o *odf) table(n *office.Node) []block {
	var t table
	var rows func(*office.Node)
	ends := ""
	rows = func(parent *office.Node) {
		for _, kid := range parent.Children("*") {
			switch kid.Name {
			case "soft-page-break":
				ends = softBreak
			case "table-row":
				t.rows, ends = append(t.rows, o.row(&t, kid, ends)), ""
			default:
				rows(kid)
			}
		}
	}
	rows(n)
	return t.blocks()
}

func (o *odf) row(t *table, n *office.Node, prefix string) (row []string) {
	for _, cell := range n.Children("*") {
		text := prefix + t.cell(o.blocksIn(cell, listPlace{}))
		for i := range min(max(cell.Int("number-columns-repeated", 1), 1), maxSpan) {
			if i == 0 || o.spend(len(text)+1) {
				row = append(row, text)
			}
		}
	}
	return row
}
