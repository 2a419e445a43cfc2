//go:build wasip1

package main

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ncruces/go-sqlite3"

	"github.com/mcprun/mcprun/plugins/data/lex"
)

const (
	// maxResult bounds a result in memory, at half of what one message to a client may hold.
	maxResult = 4 << 20
	// maxText and maxBlob keep one value from filling a model's context.
	maxText = 4000
	maxBlob = 32
)

// A result is rows of tab-separated text, in the format of the postgres plugin.
type result struct {
	text     strings.Builder
	rows     int
	textSize int
	// more says that rows were left out, and shortened counts the values that were.
	more      bool
	shortened int
}

func newResult(stmt *sqlite3.Stmt) *result {
	r := &result{textSize: maxText}
	for i := range stmt.ColumnCount() {
		r.cell(i, escape(stmt.ColumnName(i)))
	}
	return r
}

func (r *result) cell(column int, text string) {
	if column > 0 {
		r.text.WriteByte('\t')
	}
	r.text.WriteString(text)
}

func (r *result) read(stmt *sqlite3.Stmt, maxRows int) error {
	for stmt.Step() {
		if r.more = r.rows == maxRows || r.text.Len() > maxResult; r.more {
			return nil
		}
		r.rows++
		r.text.WriteByte('\n')
		for i := range stmt.ColumnCount() {
			r.cell(i, r.value(stmt, i))
		}
	}
	return stmt.Err()
}

func (r *result) value(stmt *sqlite3.Stmt, i int) string {
	switch stmt.ColumnType(i) {
	case sqlite3.NULL:
		return `\N`
	case sqlite3.INTEGER:
		return strconv.FormatInt(stmt.ColumnInt64(i), 10)
	case sqlite3.FLOAT:
		return formatReal(stmt.ColumnFloat(i))
	case sqlite3.BLOB:
		blob := stmt.ColumnRawBlob(i)
		if len(blob) > maxBlob {
			r.shortened++
			return fmt.Sprintf("x'%x…' (%d bytes)", blob[:maxBlob], len(blob))
		}
		return fmt.Sprintf("x'%x'", blob)
	}
	text, end := stmt.ColumnRawText(i), 0
	for n := 0; n < r.textSize && end < len(text) && len(text) > r.textSize; n++ {
		_, size := utf8.DecodeRune(text[end:])
		end += size
	}
	if end > 0 && end < len(text) {
		r.shortened++
		return fmt.Sprintf("%s… (%d characters)", escape(string(text[:end])), utf8.RuneCount(text))
	}
	return escape(string(text))
}

// formatReal gives 15 digits, which is all that a sum of decimals is good for.
func formatReal(f float64) string {
	if f == 0 {
		return "0.0"
	}
	text := strings.TrimPrefix(strconv.FormatFloat(f, 'g', 15, 64), "+")
	if mantissa, _, _ := strings.Cut(text, "e"); !strings.Contains(mantissa, ".") && !math.IsInf(f, 0) {
		return mantissa + ".0" + text[len(mantissa):]
	}
	return text
}

func (r *result) String() string {
	count := counted(r.rows, "row")
	switch {
	case r.more && r.text.Len() > maxResult:
		count = fmt.Sprintf("cut after %s, at %d MiB: there are more; select less, or use OFFSET", count, maxResult>>20)
	case r.more:
		count = fmt.Sprintf("cut after %s: there are more; raise max_rows, or use count(*) or OFFSET", count)
	}
	if r.shortened > 0 {
		count += fmt.Sprintf("; %s cut at …, of which substr() gives the rest", counted(r.shortened, "long value"))
	}
	return r.text.String() + "\n(" + count + ")"
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// escape keeps text on one line and in one cell, and shows the bytes that are not text.
func escape(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r == '\\' || r == 0x7f || r == utf8.RuneError }) {
		return text
	}
	var out strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if i := strings.IndexRune("\\\t\n\r", r); i >= 0 {
			out.WriteString(`\` + `\tnr`[i:i+1])
		} else if r < ' ' || r == 0x7f || r == utf8.RuneError && size == 1 {
			fmt.Fprintf(&out, `\x%02x`, text[0])
		} else {
			out.WriteRune(r)
		}
		text = text[size:]
	}
	return out.String()
}

// reserved are the keywords that SQLite does not also take for names.
const reserved = "add all alter and as autoincrement between case check collate commit constraint create default deferrable delete distinct drop " +
	"else escape except exists foreign from group having in index insert intersect into is isnull join limit not nothing notnull null on or order " +
	"primary references returning select set table then to transaction union unique update using values when where cast raise " +
	"current_date current_time current_timestamp"

// identifier spells a name as a statement has to.
func identifier(name string) string {
	odd := strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' })
	if name == "" || odd || name[0]-'0' <= 9 || (lex.Token{Kind: lex.Word, Text: name}).Is(reserved) {
		return escape(lex.Quote(name))
	}
	return name
}
