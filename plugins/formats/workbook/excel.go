package workbook

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/mcprun/mcprun/plugins/formats/office"
)

// maxShared keeps a workbook's strings, which all sheets refer to, in memory.
const maxShared = 96 << 20

// excel is what the sheets of an .xlsx file share.
type excel struct {
	links    office.Links
	from1904 bool
	// uncalculated says that the writer left the formulas to Excel, and may have put 0 for their results.
	uncalculated bool
	loaded       bool
	formats      []*format // by style
	strings      string    // the shared strings, joined
	ends         []uint32
	scratch      []byte
}

func (b *Book) listExcel() error {
	root, err := b.file.Tree(b.file.Main)
	links, linksErr := b.file.Links(b.file.Main)
	b.excel = &excel{links: links, from1904: isTrue(root.Child("workbookPr").Attr("date1904"))}
	b.excel.uncalculated = isTrue(root.Child("calcPr").Attr("fullCalcOnLoad"))
	for _, n := range root.Child("sheets").Children("sheet") {
		b.Sheets = append(b.Sheets, Sheet{
			Name:   string(unescapeExcel([]byte(n.Attr("name")))),
			Hidden: cmp.Or(n.Attr("state"), "visible") != "visible",
			part:   links[n.Link("id")].Target,
		})
	}
	return cmp.Or(err, linksErr)
}

func isTrue(value string) bool { return value == "1" || value == "true" }

func (x *excel) load(file *office.Package) error {
	if x.loaded {
		return nil
	}
	styles, err := file.Optional(x.links.OfType("styles"))
	if err != nil {
		return err
	}
	codes, formats := map[int]string{}, map[int]*format{}
	for _, n := range styles.Child("numFmts").Children("numFmt") {
		codes[n.Int("numFmtId", 0)] = n.Attr("formatCode")
	}
	x.formats, x.ends = nil, nil
	for _, n := range styles.Child("cellXfs").Children("xf") {
		id := n.Int("numFmtId", 0)
		if formats[id] == nil {
			formats[id] = parseFormat(cmp.Or(codes[id], builtInFormat(id)), x.from1904)
		}
		x.formats = append(x.formats, formats[id])
	}
	if part := x.links.OfType("sharedStrings"); file.Has(part) {
		err = x.loadStrings(file, part)
	}
	x.loaded = err == nil
	return err
}

func (x *excel) loadStrings(file *office.Package, part string) error {
	s, err := file.Scan(part)
	if err != nil {
		return err
	}
	var all strings.Builder
	for s.Seek("si") {
		x.scratch = appendRich(x.scratch[:0], s)
		all.Write(unescapeExcel(x.scratch))
		if x.ends = append(x.ends, uint32(all.Len())); all.Len()+4*len(x.ends) > maxShared {
			return fmt.Errorf("its cells hold over %d MiB of different texts", maxShared>>20)
		}
	}
	x.strings = all.String()
	return s.Err()
}

// appendRich appends the runs of a string, without its pronunciation guide.
func appendRich(to []byte, s *office.Scanner) []byte {
	for depth := s.Depth(); s.Child(depth); {
		switch {
		case s.Is("t"):
			to = s.AppendText(to)
		case s.Is("r"):
			to = appendRich(to, s)
		}
	}
	return to
}

// unescapeExcel undoes the _x000D_ that stands for a character that XML lacks.
func unescapeExcel(text []byte) []byte {
	if !bytes.Contains(text, []byte("_x")) {
		return text
	}
	var plain []byte
	for i := 0; i < len(text); i++ {
		if text[i] == '_' && i+6 < len(text) && text[i+1] == 'x' && text[i+6] == '_' {
			if r, err := strconv.ParseUint(string(text[i+2:i+6]), 16, 16); err == nil {
				plain, i = utf8.AppendRune(plain, rune(r)), i+6
				continue
			}
		}
		plain = append(plain, text[i])
	}
	return plain
}

// position reads a reference such as B7.
func position(ref []byte) (row, column int) {
	for len(ref) > 0 && ref[0] >= 'A' && column <= maxColumns {
		column, ref = column*26+int(ref[0]&31), ref[1:]
	}
	return whole(ref), column
}

func (b *Book) excelRows(sheet *Sheet, each func(Row) error) error {
	if err := b.excel.load(b.file); err != nil || sheet.part == "" {
		return err
	}
	s, err := b.file.Scan(sheet.part)
	if err != nil {
		return err
	}
	var row Row
	for token := s.Next(); token != office.Done; token = s.Next() {
		switch {
		case token != office.Start:
		case s.Is("row"):
			if err := b.excel.readRow(s, &row); err != nil {
				return err
			}
			if len(row.Cells) > 0 {
				if err := each(row); err != nil {
					return err
				}
			}
		case s.Is("mergeCell") && len(sheet.merged) < maxRows:
			from, to, _ := bytes.Cut(s.Attr("ref"), []byte(":"))
			top, left := position(from)
			bottom, right := position(to)
			sheet.merged = append(sheet.merged, Range{top, left, max(top, bottom), max(left, right)})
		}
	}
	return s.Err()
}

func (x *excel) readRow(s *office.Scanner, row *Row) error {
	*row = Row{Number: cmp.Or(whole(s.Attr("r")), row.Number+1), Hidden: isTrue(string(s.Attr("hidden"))), Cells: row.Cells[:0]}
	for depth, column := s.Depth(), 0; s.Child(depth); {
		if !s.Is("c") {
			continue
		}
		_, stated := position(s.Attr("r"))
		column = cmp.Or(stated, column+1)
		c, err := x.readCell(s)
		if err == nil && c.Kind != Empty {
			err = row.put(column, c)
		}
		if err != nil {
			return err
		}
	}
	return s.Err()
}

func (x *excel) readCell(s *office.Scanner) (Cell, error) {
	var kind [9]byte
	t, style := kind[:copy(kind[:], s.Attr("t"))], whole(s.Attr("s"))
	value, formula := x.scratch[:0], []byte(nil)
	hasFormula := false
	for depth := s.Depth(); s.Child(depth); {
		switch {
		case s.Is("v"):
			value = s.AppendText(value[:0])
		case s.Is("is"):
			value, t = appendRich(value[:0], s), append(t[:0], "str"...)
		case s.Is("f"):
			formula, hasFormula = s.AppendText(nil), true
		}
	}
	if x.scratch = value; len(value) == 0 || hasFormula && x.uncalculated && len(t) == 0 && string(value) == "0" {
		if hasFormula && string(t) != "str" {
			return Cell{Kind: Error, Text: "=" + string(formula)}, nil
		}
		return Cell{}, nil
	}
	switch string(t) {
	case "s":
		return x.shared(whole(bytes.TrimSpace(value)))
	case "b":
		if isTrue(string(value)) {
			return Cell{Kind: Bool, Number: 1}, nil
		}
		return Cell{Kind: Bool}, nil
	case "e":
		return Cell{Kind: Error, Text: string(value)}, nil
	case "d":
		return Cell{Kind: Date, Text: plainDate(string(value))}, nil
	case "", "n":
		if number, err := strconv.ParseFloat(string(bytes.TrimSpace(value)), 64); err == nil && !math.IsNaN(number-number) {
			return x.number(number, style), nil
		}
	}
	return Cell{Kind: Text, Text: string(unescapeExcel(value))}, nil
}

func (x *excel) shared(i int) (Cell, error) {
	if i >= len(x.ends) {
		return Cell{}, errors.New("it is damaged: a cell refers to a text that is missing")
	}
	var start uint32
	if i > 0 {
		start = x.ends[i-1]
	}
	if start == x.ends[i] {
		return Cell{}, nil
	}
	return Cell{Kind: Text, Text: x.strings[start:x.ends[i]]}, nil
}

func (x *excel) number(value float64, style int) Cell {
	c := Cell{Kind: Number, Number: value}
	if style < len(x.formats) {
		c.format = x.formats[style]
		if iso := c.format.iso(value); iso != "" {
			c.Kind, c.Text = Date, iso
		}
	}
	return c
}

func (b *Book) excelNotes(sheet *Sheet) (notes []Note, err error) {
	links, err := b.file.Links(sheet.part)
	comments, commentsErr := b.file.Optional(links.OfType("comments"))
	drawing, drawingErr := b.file.Optional(links.OfType("drawing"))
	for _, n := range comments.All("comment") {
		row, column := position([]byte(n.Attr("ref")))
		notes = append(notes, Note{row, column, string(unescapeExcel([]byte(runsOf(n))))})
	}
	for _, box := range drawing.All("txBody") {
		var lines []string
		for _, p := range box.Children("p") {
			lines = append(lines, runsOf(p))
		}
		if text := strings.TrimSpace(strings.Join(lines, "\n")); text != "" {
			notes = append(notes, Note{Text: text})
		}
	}
	return notes, cmp.Or(err, commentsErr, drawingErr)
}

func runsOf(n *office.Node) string {
	var text strings.Builder
	for _, t := range n.All("t") {
		text.WriteString(t.Text())
	}
	return text.String()
}
