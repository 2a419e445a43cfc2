package table

import (
	"bytes"
	"slices"
)

// An oddity is a reason to suspect that a record is not a row of the table.
type oddity uint8

const (
	ordinary   oddity = iota
	decoration        // the header again, a comment or a line of dashes
	labelled          // it starts or ends with a word such as "total"
	sparse            // it matters only at the end, as a footer or as totals without a label
)

func (t *Table) oddity(r *record) oddity {
	if t.regular {
		return ordinary
	}
	count, first := 2, 0 // as good as the truth, when the first two cells have values
	if len(r.cells) < 2 || r.cells[0].origin == absent || r.cells[1].origin == absent {
		count, first, _ = r.filled()
	}
	text := r.text(first)
	switch c := text[0]; {
	case c == '#' && count == 1 && t.width > 1 && isComment(r), (c == '-' || c == '=' || c == '_' || c == '*' || c == '`') && isRule(r),
		c == t.headerStart && t.repeatsHeader(r):
		return decoration
	case c > '9' && count > 1 && mayBeTotal(text) && totalLabel(text) != "":
		return labelled
	case count == 1 && t.width > 1 || first > t.left:
		return sparse
	}
	return ordinary
}

func (t *Table) repeatsHeader(r *record) bool {
	if t.header == nil || t.width < 2 {
		return false
	}
	for i := t.left; i < len(t.header.cells); i++ {
		if string(r.text(i)) != string(t.header.text(i)) {
			return false
		}
	}
	return true
}

func isComment(r *record) bool {
	return bytes.HasPrefix(r.text(0), []byte("# ")) || bytes.HasPrefix(r.text(0), []byte("#")) && len(r.cells) == 1
}

// isRule reports whether r is a line such as -----,-----.
func isRule(r *record) bool {
	long := false
	for i := range r.cells {
		if len(bytes.Trim(r.text(i), "-=_*+| `")) > 0 {
			return false
		}
		long = long || len(r.text(i)) >= 3
	}
	return long
}

var totalWords = []string{
	"total", "totals", "subtotal", "sum", "average", "summe", "gesamt", "gesamtsumme", "zwischensumme", "insgesamt",
	"totaal", "totale", "totalt", "suma", "summa", "soma", "somme", "razem", "итого", "всего", "合计", "合計", "总计", "總計", "小计", "小計", "합계",
}

// mayBeTotal turns most text away quickly.
func mayBeTotal(text []byte) bool {
	if len(text) < 3 || len(text) > 40 {
		return false
	}
	switch string([]byte{text[0] | 0x20, text[1] | 0x20, text[2] | 0x20}) {
	case "tot", "sub", "sum", "ave", "ges", "zwi", "ins", "som", "raz", "gra":
		return true
	}
	return text[0] >= 0xd0 && len(text) <= 12 || text[len(text)-1]|0x20 == 'l' && text[len(text)-3]|0x20 == 't'
}

// totalLabel returns "whole" for "Grand total:", "part" for "Total North", and else "".
func totalLabel(text []byte) string {
	words := wordsOf(string(text))
	if len(words) == 2 && (words[0] == "grand" || words[0] == "sub") {
		words = words[1:]
	}
	switch {
	case len(words) == 0 || !slices.Contains(totalWords, words[0]) && !slices.Contains(totalWords, words[len(words)-1]):
		return ""
	case len(words) == 1:
		return "whole"
	}
	return "part"
}

// mayBeHeader reports whether r has only words, one of which is the name of its
// column: the header of a second table below the first.
func (t *Table) mayBeHeader(r *record) bool {
	if t.header == nil || t.width < 2 || t.regular || !t.typed {
		return false
	}
	named := false
	for i := range min(len(r.cells), len(t.header.cells)) {
		named = named || len(r.text(i)) > 0 && bytes.Equal(r.text(i), t.header.text(i))
	}
	for i := 0; named && i < len(r.cells); i++ {
		named = classOf(r, i) == words || classOf(r, i) == missing
	}
	return named
}
