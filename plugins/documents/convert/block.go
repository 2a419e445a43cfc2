package convert

import (
	"slices"
	"strings"

	"github.com/mcprun/mcprun/plugins/formats/markdown"
)

// A block is a paragraph, a heading, an item of a list or a table.
type block struct {
	text          string
	item, heading bool
	// aside is for a note, which goes to the foot of its page.
	aside bool
}

// paragraph returns text as a heading if it has a level, or as an item if it has a label.
func paragraph(text string, level int, label string, depth int) block {
	const edges = breaks + " \t\n"
	body := strings.TrimLeft(text, edges)
	before := breaksIn(text[:len(text)-len(body)])
	trimmed := strings.TrimRight(body, edges)
	after := breaksIn(body[len(trimmed):])
	switch {
	case trimmed == "":
		return block{text: before}
	case level > 0:
		after = breaksIn(body)
		return block{text: before + markdown.Heading(level, strings.TrimPrefix(label, "-")+" "+withoutBreaks(trimmed)) + after, heading: true}
	case label != "":
		return block{text: before + strings.Repeat("   ", min(max(depth, 0), 9)) + label + " " + trimmed + after, item: true}
	}
	return block{text: before + trimmed + after}
}

func breaksIn(text string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(breaks, r) {
			return r
		}
		return -1
	}, text)
}

func withoutBreaks(text string) string {
	if !strings.ContainsAny(text, breaks) {
		return text
	}
	return strings.NewReplacer(hardBreak, " ", softBreak, "", softOrHard, "").Replace(text)
}

func oneLine(text string) string { return strings.Join(strings.Fields(withoutBreaks(text)), " ") }

func joinBlocks(texts []string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n\n")
}

// render joins blocks, with the notes last.
func render(blocks []block) string {
	var text strings.Builder
	for _, aside := range []bool{false, true} {
		inList := false
		for _, b := range blocks {
			if b.aside != aside || b.text == "" {
				continue
			}
			if text.Len() > 0 && inList && b.item {
				text.WriteString("\n")
			} else if text.Len() > 0 {
				text.WriteString("\n\n")
			}
			text.WriteString(b.text)
			inList = b.item
		}
	}
	return text.String()
}

// A table collects rows of cells that hold blocks.
type table struct {
	rows   [][]string
	asides []block
}

// cell returns the text of a cell, and keeps its notes for after the table.
func (t *table) cell(blocks []block) string {
	var lines []string
	for _, b := range blocks {
		switch {
		case b.aside:
			t.asides = append(t.asides, b)
		case strings.HasPrefix(b.text, "| "): // a table within the table
			lines = append(lines, strings.NewReplacer("| --- ", "", " |\n", "\n", "|\n", "", "\n| ", "\n", " | ", "; ").Replace(b.text[2:]+"\n"))
		case b.heading:
			lines = append(lines, strings.TrimLeft(b.text, "#"))
		case b.text != "":
			lines = append(lines, b.text)
		}
	}
	return strings.Join(lines, "\n")
}

// blocks parts the table where its pages end, and repeats its header on each.
func (t *table) blocks() (blocks []block) {
	var part [][]string
	for i, row := range t.rows {
		ends := ""
		for j, cell := range row {
			if found := breaksIn(cell); found != "" {
				row[j], ends = withoutBreaks(cell), softBreak
			}
		}
		if ends != "" {
			blocks, part = append(blocks, block{text: markdown.Table(part) + ends}), nil
			if i > 0 && len(strings.Join(t.rows[0], "")) < 500 {
				part = append(part, t.rows[0])
			}
		}
		part = append(part, row)
	}
	return append(append(blocks, block{text: markdown.Table(part)}), t.asides...)
}

func link(text, address string) string {
	if address == "" || address[0] == '#' || strings.TrimSpace(text) == "" || strings.Contains(address, strings.TrimSpace(text)) && strings.Contains(text, ".") {
		return text
	}
	return "[" + text + "](" + strings.NewReplacer(" ", "%20", ")", "%29").Replace(address) + ")"
}

func comment(author, text string) block {
	if author != "" {
		author = " by " + oneLine(author)
	}
	return block{text: "[Comment" + author + ": " + oneLine(text) + "]", aside: true}
}

func picture(description string) []block {
	if description = oneLine(description); description == "" {
		return nil
	}
	return []block{{text: "[Picture: " + description + "]"}}
}
