// Package markdown writes the tables and headings that the readers of documents share.
package markdown

import "strings"

// Heading returns text as a heading, whose level counts from 1.
func Heading(level int, text string) string {
	return "######"[:min(max(level, 1), 6)] + " " + strings.Join(strings.Fields(text), " ")
}

// Table returns rows as a table whose first row is its header. Rows and columns
// that are wholly empty are left out, but for the columns that are to be kept.
func Table(rows [][]string, kept ...int) string {
	var used []bool
	for _, row := range rows {
		for i, cell := range row {
			if i == len(used) {
				used = append(used, false)
			}
			used[i] = used[i] || strings.TrimSpace(cell) != ""
		}
	}
	for _, i := range kept {
		used[i] = true
	}
	var table strings.Builder
	var cells []string
	for _, row := range rows {
		cells = cells[:0]
		filled := false
		for i := range used {
			switch {
			case used[i] && i < len(row):
				cells, filled = append(cells, row[i]), filled || strings.TrimSpace(row[i]) != ""
			case used[i]:
				cells = append(cells, "")
			}
		}
		if !filled {
			continue
		}
		first := table.Len() == 0
		if Row(&table, cells); first {
			table.WriteString(Rule(len(cells)))
		}
	}
	return strings.TrimSuffix(table.String(), "\n")
}

// Rule returns the line under a table's header.
func Rule(columns int) string { return strings.Repeat("| --- ", columns) + "|\n" }

// Row writes a line of a table. No text in a cell can end the cell or the line.
func Row(to *strings.Builder, cells []string) {
	for _, cell := range cells {
		to.WriteString("| ")
		if cell = strings.TrimSpace(cell); strings.ContainsAny(cell, "|\r\n") {
			lines := strings.FieldsFunc(cell, func(r rune) bool { return r == '\n' || r == '\r' })
			cell = strings.ReplaceAll(strings.Join(lines, " <br> "), "|", `\|`)
		}
		if to.WriteString(cell); cell != "" {
			to.WriteByte(' ')
		}
	}
	to.WriteString("|\n")
}

// Raised returns what goes between text and its superscript, so that 10³ does not read as 103.
func Raised(text, superscript string) string {
	digits := strings.TrimLeft(superscript, "-−–+")
	if text != "" && digits != "" && text[len(text)-1]-'0' <= 9 && digits[0]-'0' <= 9 {
		return "^"
	}
	return ""
}
