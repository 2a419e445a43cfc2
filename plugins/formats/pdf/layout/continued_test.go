package layout

import "testing"

// Chromium writes no tag for an empty cell, so the tags alone do not show the column.
func TestATaggedTableKeepsTheColumnsOfThePageBefore(t *testing.T) {
	read := func(above Columns, places ...float64) (string, Columns) {
		var p Page
		for i := range 2 {
			for j, x := range places {
				p.Add(&Glyph{Text: "x", X: x, Y: float64(100 + 20*i), DX: 1, Width: 5, Size: 10, Tag: &Tag{Table: 1, Row: i, Column: j}})
			}
		}
		return p.Markdown(func() Columns { return above })
	}
	_, first := read(nil, 50, 150, 250)
	if got, _ := read(first, 50, 250); got != "| x | | x |\n| --- | --- | --- |\n| x | | x |" {
		t.Errorf("got\n%s", got)
	}
}
