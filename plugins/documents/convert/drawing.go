package convert

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/mcprun/mcprun/plugins/formats/markdown"
	"github.com/mcprun/mcprun/plugins/formats/office"
	"github.com/mcprun/mcprun/plugins/formats/workbook"
)

// drawnText returns the text of one paragraph in a shape.
func (f *flow) drawnText(p *office.Node, links office.Links) string {
	var l line
	for _, n := range p.Children("*") {
		switch n.Name {
		case "br":
			l.write("\n", false)
		case "AlternateContent":
			n = alternative(n)
		}
		address := links[n.Child("rPr", "hlinkClick").Link("id")]
		if address.Type != "hyperlink" || !f.spend(len(address.Target)) {
			address.Target = ""
		}
		for _, t := range n.All("t") {
			l.strike(cmp.Or(n.Child("rPr").Attr("strike"), "noStrike") != "noStrike")
			l.write(link(t.Text(), address.Target), n.Child("rPr").Int("baseline", 0) > 0)
		}
	}
	l.strike(false)
	return l.text.String()
}

func (f *flow) drawnLines(n *office.Node, links office.Links) string {
	var lines []string
	for _, p := range n.All("p") {
		lines = append(lines, f.drawnText(p, links))
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// graphic reads a table, a chart or a diagram in a Word or PowerPoint file.
func (f *flow) graphic(file *office.Package, links office.Links, data *office.Node) (blocks []block) {
	// partCost keeps a file from having one part read without end.
	const partCost = 16 << 10
	part := func(id string) *office.Node {
		if id == "" || !f.spend(partCost) {
			return nil
		}
		root, err := file.Optional(links[id].Target)
		f.err = cmp.Or(f.err, err)
		return root
	}
	var t table
	for _, tr := range data.Child("tbl").Children("tr") {
		var row []string
		for _, tc := range tr.Children("tc") {
			row = append(row, f.drawnLines(tc, links))
		}
		t.rows = append(t.rows, row)
	}
	blocks = t.blocks()
	for _, point := range part(data.Child("relIds").Link("dm")).All("pt") {
		blocks = append(blocks, paragraph(f.drawnLines(point, nil), 0, "-", 0))
	}
	if chart := part(data.Child("chart").Link("id")); chart != nil {
		blocks = append(blocks, f.chart(chart)...)
	}
	return blocks
}

// chart returns a chart's titles, and its figures as a table.
func (f *flow) chart(root *office.Node) []block {
	const maxPoints, maxSeries = 1000, 50
	var titles []string
	for _, title := range root.All("title") {
		titles = append(titles, oneLine(cmp.Or(f.drawnLines(title.Child("tx"), nil), title.Find("v").Text())))
	}
	all := root.All("ser")
	all = all[:min(len(all), maxSeries)]
	rows := [][]string{make([]string, 1+len(all))}
	from1904 := isOn(root.Child("date1904"))
	fill := func(column int, values *office.Node) {
		code := values.Find("formatCode").Text()
		for _, point := range cmp.Or(values.Find("lvl"), values).All("pt") {
			i := 1 + min(max(point.Int("idx", 0), 0), maxPoints)
			for len(rows) <= i {
				rows = append(rows, make([]string, 1+len(all)))
			}
			rows[i][column] = point.Child("v").Text()
			number, err := strconv.ParseFloat(rows[i][column], 64)
			if cell := workbook.Formatted(number, code, from1904); err == nil && cell.Kind == workbook.Date {
				rows[i][column] = cell.Text
			} else if err == nil && column > 0 {
				rows[i][column] = workbook.Cell{Kind: workbook.Number, Number: number}.Shown()
			}
		}
	}
	for i, series := range all {
		rows[0][i+1] = series.Child("tx").Find("v").Text()
		fill(0, cmp.Or(series.Child("cat"), series.Child("xVal")))
		fill(i+1, cmp.Or(series.Child("val"), series.Child("yVal")))
	}
	heading := strings.Join(slices.DeleteFunc(titles, func(title string) bool { return title == "" }), "; ")
	return []block{{text: "[" + strings.TrimSuffix("Chart: "+heading, ": ") + "]"}, {text: markdown.Table(rows)}}
}

// A shape is something on a slide.
type shape struct {
	blocks []block
	title  bool
	// x and y are its top left corner, in points.
	x, y float64
}

// inOrder returns the blocks of shapes: the title, then the rest as the eye meets them.
func inOrder(shapes []shape) (blocks []block) {
	const sameRow = 12
	slices.SortStableFunc(shapes, func(a, b shape) int { return cmp.Compare(a.y, b.y) })
	for i := 1; i < len(shapes); i++ {
		if shapes[i].y-shapes[i-1].y < sameRow {
			shapes[i].y = shapes[i-1].y
		}
	}
	slices.SortStableFunc(shapes, func(a, b shape) int { return cmp.Or(cmp.Compare(a.y, b.y), cmp.Compare(a.x, b.x)) })
	for _, title := range []bool{true, false} {
		for _, s := range shapes {
			if s.title == title {
				blocks = append(blocks, s.blocks...)
			}
		}
	}
	return blocks
}

// slidePage returns a slide with its speaker's notes.
func (f *flow) slidePage(blocks []block, notes string, hidden bool) Page {
	text := render(blocks)
	pictured := f.pictures && text == ""
	if hidden {
		text = joinBlocks([]string{"[This slide is hidden.]", text})
	}
	if notes != "" {
		text = joinBlocks([]string{text, "Notes: " + notes})
	}
	return textPage(withoutBreaks(text), pictured)
}
