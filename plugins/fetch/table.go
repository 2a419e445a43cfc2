package main

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/marker"
	"golang.org/x/net/html"
)

// The converter's own table plugin gives up on a table with a list or another
// table in a cell, and its cells then run together.

const (
	// maxColspan is HTML's own limit. maxColumns and maxCells keep spans from
	// turning a small page into millions of empty cells.
	maxColspan = 1000
	maxColumns = 4000
	maxCells   = 1_000_000
	// maxRepeated is the longest cell that is repeated in each row that it spans.
	maxRepeated = 80
	// maxDataCell is more text than a cell of data holds.
	maxDataCell = 4000
)

type cell struct {
	node              *html.Node
	row, rows, column int
}

// A grid is a table's cells, each in the column where a browser puts it.
type grid struct {
	cells  []cell
	starts []int // the columns in which some cell starts, in order
	rows   int
}

// renderTable writes a pipe table, or one block after another for a table that
// only lays out the page.
func renderTable(ctx converter.Context, w converter.Writer, table *html.Node) converter.RenderStatus {
	g, fits := newGrid(table)
	if !fits || g.isLayout(table) {
		return converter.RenderTryNext
	}
	_, _ = w.WriteString("\n\n")
	renderAroundCells(ctx, w, table)
	rows := make([][]string, g.rows)
	for _, c := range g.cells {
		column, _ := slices.BinarySearch(g.starts, c.column)
		text := cellText(ctx, c.node)
		for r := c.row; r < c.row+c.rows; r++ {
			rows[r] = append(rows[r], make([]string, max(0, column+1-len(rows[r])))...)
			if rows[r][column] = text; len(text) > maxRepeated {
				text = "(as above)"
			}
		}
	}
	for i, row := range rows {
		row = append(row, make([]string, len(g.starts)-len(row))...)
		_, _ = w.WriteString("| " + strings.Join(row, " | ") + " |\n")
		if i == 0 {
			_, _ = w.WriteString(strings.Repeat("|---", len(g.starts)) + "|\n")
		}
	}
	_, _ = w.WriteString("\n")
	return converter.RenderSuccess
}

// renderAroundCells writes a table's caption, and whatever else is in no cell.
func renderAroundCells(ctx converter.Context, w converter.Writer, parent *html.Node) {
	for node := range parent.ChildNodes() {
		switch name := tag(node); {
		case isCell(node) && parent.Data == "tr":
		case parent.Data == "table" && isRowGroup(node), name == "tr" && isRowGroup(parent):
			renderAroundCells(ctx, w, node)
		default:
			ctx.RenderNodes(ctx, w, node)
			_, _ = w.WriteString("\n\n")
		}
	}
}

func isCell(node *html.Node) bool { return tag(node) == "td" || tag(node) == "th" }

func isRowGroup(node *html.Node) bool {
	return tag(node) == "thead" || tag(node) == "tbody" || tag(node) == "tfoot"
}

func newGrid(table *html.Node) (g grid, fits bool) {
	for group := range table.ChildNodes() {
		if !isRowGroup(group) {
			continue
		}
		rows := slices.DeleteFunc(slices.Collect(group.ChildNodes()), func(n *html.Node) bool { return tag(n) != "tr" })
		var freeFrom []int // for each column, the first row that no cell from above covers
		for r, row := range rows {
			column := 0
			for node := range row.ChildNodes() {
				if !isCell(node) {
					continue
				}
				for column < len(freeFrom) && freeFrom[column] > r {
					column++
				}
				c := cell{node, g.rows + r, min(span(node, "rowspan", len(rows)), len(rows)-r), column}
				if column += min(span(node, "colspan", 1), maxColspan); column > maxColumns {
					return g, false
				}
				freeFrom = append(freeFrom, make([]int, max(0, column-len(freeFrom)))...)
				for i := c.column; i < column; i++ {
					freeFrom[i] = r + c.rows
				}
				if i, known := slices.BinarySearch(g.starts, c.column); !known {
					g.starts = slices.Insert(g.starts, i, c.column)
				}
				g.cells = append(g.cells, c)
			}
		}
		g.rows += len(rows)
	}
	return g, g.rows*len(g.starts) <= maxCells
}

// span reads colspan or rowspan. zero is what 0 stands for.
func span(node *html.Node, name string, zero int) int {
	n, err := strconv.Atoi(strings.TrimSpace(attribute(node.Attr, name)))
	switch {
	case err != nil || n < 0:
		return 1
	case n == 0:
		return zero
	}
	return n
}

func (g grid) isLayout(table *html.Node) bool {
	if role := attribute(table.Attr, "role"); role == "presentation" || role == "none" || len(g.cells) == 0 {
		return true
	}
	if slices.ContainsFunc(g.cells, func(c cell) bool { return c.node.Data == "th" }) {
		return false
	}
	return len(g.starts) == 1 || slices.ContainsFunc(g.cells, func(c cell) bool {
		length := 0
		for node := range c.node.Descendants() {
			if node.Type == html.TextNode {
				length += len(node.Data)
			}
			if length > maxDataCell || tag(node) == "h1" || tag(node) == "pre" && g.rows == 1 {
				return true
			}
		}
		return false
	})
}

// escapePipes escapes each once. The converter has marked some to escape later.
var escapePipes = strings.NewReplacer(string(marker.MarkerEscaping)+"|", `\|`, `\|`, `\|`, "|", `\|`)

// cellText returns a cell's Markdown on one line, with <br> for its line breaks.
func cellText(ctx converter.Context, node *html.Node) string {
	splitCode(node)
	var rendered bytes.Buffer
	ctx.RenderChildNodes(ctx, &rendered, node)
	var lines []string
	for line := range strings.Lines(rendered.String()) {
		if line = strings.TrimRight(line, " \n"); line != "" {
			lines = append(lines, line)
		}
	}
	return escapePipes.Replace(strings.TrimSpace(strings.Join(lines, "<br>")))
}

// splitCode turns each code block into lines of inline code, since a fence
// cannot be in a cell. Their indentation stays outside, where it is kept.
func splitCode(parent *html.Node) {
	for node := range parent.ChildNodes() {
		if tag(node) != "pre" {
			splitCode(node)
			continue
		}
		text := textOf(node)
		rename(node, "div")
		setText(node, "")
		for line := range strings.Lines(text) {
			code := newElement("code")
			if setText(code, strings.TrimSpace(line)); code.FirstChild.Data != "" {
				node.AppendChild(newText(line[:strings.Index(line, code.FirstChild.Data)]))
				node.AppendChild(code)
				node.AppendChild(newElement("br"))
			}
		}
	}
}
