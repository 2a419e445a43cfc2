package pdf

import (
	"sort"
	"strings"

	"github.com/mcprun/mcprun/plugins/formats/pdf/font"
	"github.com/mcprun/mcprun/plugins/formats/pdf/layout"
	"github.com/mcprun/mcprun/plugins/formats/pdf/object"
)

// A mark is what held before a stretch of marked content began.
type mark struct {
	tag    *layout.Tag
	actual *actualText
}

// actualText stands for all the glyphs of a stretch.
type actualText struct {
	text  string
	glyph layout.Glyph
	drawn bool
}

// cover widens the text's place to take in a glyph.
func (a *actualText) cover(g *layout.Glyph) {
	if !a.drawn {
		a.glyph, a.drawn = *g, true
		return
	}
	all := &a.glyph
	along := (g.X-all.X)*all.DX + (g.Y-all.Y)*all.DY
	if along < 0 && along > -2*g.Size {
		all.X, all.Y, all.Width, along = all.X+along*all.DX, all.Y+along*all.DY, all.Width-along, 0
	}
	if all.Width == 0 { // it began with an accent, which is off the baseline
		all.X, all.Y = g.X-along*all.DX, g.Y-along*all.DY
	}
	all.Width = max(all.Width, along+g.Width)
}

func (c *canvas) beginMark(properties object.Value) {
	if len(c.marks) > maxSaved {
		return
	}
	c.marks = append(c.marks, mark{c.tag, c.actual})
	if id := properties.Key("MCID"); id.IsNumber() && c.tagged.Exists() {
		c.tag = c.tags.of(c.tagged.Index(id.Int()), 0)
	}
	if text := properties.Key("ActualText"); text.Exists() && c.actual == nil {
		c.actual = &actualText{text: font.Plain(text.Text())}
	}
}

func (c *canvas) endMark() {
	last := len(c.marks) - 1
	if last < 0 {
		return
	}
	ended := c.actual
	c.tag, c.actual, c.marks = c.marks[last].tag, c.marks[last].actual, c.marks[:last]
	if ended != c.actual && ended != nil && ended.drawn {
		ended.glyph.Text = ended.text
		c.glyphs += len(ended.text) / 4
		c.draw(&ended.glyph, false)
	}
}

// tags reads the structure tree of a tagged PDF, for its headings and tables.
type tags struct {
	known map[int]*layout.Tag // by element
}

// ofPage returns the elements that a page's marked content belongs to.
func (t *tags) ofPage(file *object.File, page object.Value) object.Value {
	key := page.Key("StructParents")
	if !key.IsNumber() {
		return object.Value{}
	}
	if t.known == nil {
		t.known = map[int]*layout.Tag{}
	}
	node := file.Root().Key("StructTreeRoot").Key("ParentTree")
	for depth := 0; node.Key("Kids").Exists() && depth < maxTreeDepth; depth++ {
		kids := node.Key("Kids")
		node = kids.Index(sort.Search(kids.Len(), func(i int) bool { return kids.Index(i).Key("Limits").Index(1).Int() >= key.Int() }))
	}
	pairs := node.Key("Nums")
	if i := sort.Search(pairs.Len()/2, func(i int) bool { return pairs.Index(2*i).Int() >= key.Int() }); pairs.Index(2*i).Int() == key.Int() {
		return pairs.Index(2*i + 1)
	}
	return object.Value{}
}

// of returns the cell, heading or item that an element is in, or nil.
func (t *tags) of(element object.Value, depth int) *layout.Tag {
	if tag, ok := t.known[element.ID]; ok || element.ID == 0 || depth > maxTreeDepth {
		return tag
	}
	tag := t.of(element.Key("P"), depth+1)
	if cell := t.known[element.ID]; cell != nil { // its table has just been read
		return cell
	}
	switch kind := element.Key("S").Name(); {
	case kind == "Table":
		t.readTable(element)
	case kind == "LI" && (tag == nil || tag.Item):
		tag = &layout.Tag{Item: true}
	case tag == nil && len(kind) == 2 && kind[0] == 'H' && strings.IndexByte("123456", kind[1]) >= 0:
		tag = &layout.Tag{Heading: int(kind[1] - '0')}
	}
	t.known[element.ID] = tag
	return tag
}

// readTable gives each cell its row and column.
func (t *tags) readTable(table object.Value) {
	const maxSpan = 100
	var rows []object.Value
	for kid := range table.Key("K").Each {
		if kid.Key("S").Name() == "TR" {
			rows = append(rows, kid)
			continue
		}
		for row := range kid.Key("K").Each {
			if row.Key("S").Name() == "TR" {
				rows = append(rows, row)
			}
		}
	}
	var freeFrom [maxSpan]int // the row from which each column is not covered from above
	for i, row := range rows {
		column := 0
		for cell := range row.Key("K").Each {
			for column < maxSpan && freeFrom[column] > i {
				column++
			}
			down, across := 1, 1
			for attributes := range cell.Key("A").Each {
				down, across = max(down, attributes.Key("RowSpan").Int()), max(across, attributes.Key("ColSpan").Int())
			}
			t.known[cell.ID] = &layout.Tag{Table: table.ID, Row: i, Column: column, Wide: across > 1}
			for ; across > 0 && column < maxSpan; across, column = across-1, column+1 {
				freeFrom[column] = i + down
			}
		}
	}
	delete(t.known, 0)
}
