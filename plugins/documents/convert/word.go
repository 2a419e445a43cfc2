package convert

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/plugins/formats/markdown"
	"github.com/mcprun/mcprun/plugins/formats/office"
)

// maxSpan bounds how many columns one cell of a document's table takes.
const maxSpan = 64

// A word reads a .docx file.
type word struct {
	flow
	file   *office.Package
	links  office.Links // of the part being read
	styles wordStyles
	// notes holds the footnotes, endnotes and comments that are not shown yet, by kind and ID.
	notes     map[[2]string]wordNote
	noteCount int
	// sectionEnd is the block that ended the last section. The next section says whether it starts a page.
	sectionEnd int
}

type wordNote struct {
	*office.Node
	links office.Links
}

func openWord(file *office.Package) (*Document, error) {
	w := &word{file: file, notes: map[[2]string]wordNote{}, sectionEnd: -1}
	var err error
	if w.links, err = file.Links(file.Main); err != nil {
		return nil, err
	}
	w.styles = newWordStyles(w.part(w.links.OfType("styles")), w.part(w.links.OfType("numbering")))
	for _, kind := range []string{"footnote", "endnote", "comment"} {
		name := w.links.OfType(kind + "s")
		links := w.linksOf(name)
		for _, n := range w.part(name).Children(kind) {
			w.notes[[2]string{kind, n.Attr("id")}] = wordNote{n, links}
		}
	}
	s, err := file.Scan(file.Main)
	if err != nil {
		return nil, err
	}
	s.Seek("body")
	for depth := s.Depth(); w.err == nil && s.Child(depth); {
		n := s.Tree()
		w.add(w.block(n)...)
		w.noteSection(n)
	}
	w.err = cmp.Or(w.err, s.Err())
	return w.document("Word document", w.margins("header"), w.margins("footer"))
}

func (w *word) part(name string) *office.Node {
	root, err := w.file.Optional(name)
	w.err = cmp.Or(w.err, err)
	return root
}

func (w *word) linksOf(name string) office.Links {
	links, err := w.file.Links(name)
	w.err = cmp.Or(w.err, err)
	return links
}

// within reads blocks of another part, which has links of its own.
func (w *word) within(n *office.Node, links office.Links) string {
	outer := w.links
	w.links = links
	defer func() { w.links = outer }()
	return render(w.blocksIn(n))
}

func (w *word) margins(kind string) (texts []string) {
	names := map[string]bool{}
	for _, link := range w.links {
		if link.Type == kind {
			names[link.Target] = true
		}
	}
	pictures := w.pictures
	for _, name := range slices.Sorted(maps.Keys(names)) {
		texts = append(texts, w.within(w.part(name), w.linksOf(name)))
		w.spend(len(texts[len(texts)-1]))
	}
	w.pictures = pictures // a logo is not a scan
	return texts
}

func (w *word) noteSection(n *office.Node) {
	if n.Name != "sectPr" {
		n = n.Child("pPr", "sectPr")
	}
	if n == nil || w.err != nil {
		return
	}
	if start := n.Child("type").Attr("val"); w.sectionEnd >= 0 && start != "continuous" && start != "nextColumn" {
		w.blocks[w.sectionEnd].text = softOrHard
	}
	w.sectionEnd = len(w.blocks)
	w.add(block{})
}

func (w *word) blocksIn(n *office.Node) (blocks []block) {
	for _, kid := range n.Children("*") {
		blocks = append(blocks, w.block(kid)...)
	}
	return blocks
}

func (w *word) block(n *office.Node) []block {
	switch n.Name {
	case "p":
		return w.paragraph(n)
	case "tbl":
		return w.table(n)
	case "del", "moveFrom":
		w.tracked = true
		return nil
	case "AlternateContent":
		return w.blocksIn(alternative(n))
	case "altChunk":
		return []block{{text: "[Another file is embedded here, and is not read.]"}}
	}
	return w.blocksIn(n)
}

// alternative picks one of the forms in which a file repeats something for old and new readers.
func alternative(n *office.Node) *office.Node { return cmp.Or(n.Child("Choice"), n.Child("Fallback")) }

func (w *word) paragraph(n *office.Node) []block {
	properties := n.Child("pPr")
	var l line
	if isOn(w.styles.property(properties, "pageBreakBefore")) {
		l.text.WriteString(softOrHard)
	}
	w.inline(&l, n)
	l.strike(false)
	label, depth := "", 0
	if properties.Child("rPr", "del") == nil || l.text.Len() > 0 {
		label, depth = w.styles.label(properties)
	}
	return append([]block{paragraph(l.text.String(), w.styles.headingLevel(properties), label, depth)}, l.after...)
}

func isOn(n *office.Node) bool {
	value := n.Attr("val")
	return n != nil && value != "0" && value != "false" && value != "off"
}

func (w *word) table(n *office.Node) []block {
	var t table
	for _, tr := range n.All("tr") {
		if tr.Child("trPr", "del") != nil {
			w.tracked = true
			continue
		}
		row := make([]string, min(max(tr.Child("trPr", "gridBefore").Int("val", 0), 0), maxSpan))
		for _, tc := range tr.All("tc") {
			row = append(row, t.cell(w.blocksIn(tc)))
			row = append(row, make([]string, min(max(tc.Child("tcPr", "gridSpan").Int("val", 1), 1), maxSpan)-1)...)
		}
		if w.spend(len(row)) {
			t.rows = append(t.rows, row)
		}
	}
	return t.blocks()
}

// A line is the text of a paragraph, and the notes and boxes that hang from it.
type line struct {
	text           strings.Builder
	after          []block
	struck, raised bool
}

// strike marks where text that is crossed out starts and ends.
func (l *line) strike(on bool) {
	if on != l.struck {
		l.text.WriteString("~~")
	}
	l.struck = on
}

// write adds a run's text, which may be a superscript.
func (l *line) write(text string, raised bool) {
	if raised && !l.raised {
		l.text.WriteString(markdown.Raised(l.text.String(), text))
	}
	l.text.WriteString(text)
	l.raised = raised
}
