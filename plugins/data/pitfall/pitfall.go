// Package pitfall finds what SQLite runs without complaint, but not as someone
// who is used to another dialect or to a spreadsheet means it.
package pitfall

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/mcprun/mcprun/plugins/data/lex"
	"github.com/mcprun/mcprun/plugins/data/table"
)

// A Column is one of a text file or a sheet. Example is its first value, and
// Accented one with an accent, if it has any.
type Column struct {
	Name, Example string
	Type          table.Type
	Accented      string
}

type statement struct {
	lex.Tokens
	columns map[string]Column
}

// Notes returns a note for each kind of pitfall in a statement.
func Notes(tokens lex.Tokens, columns []Column) (notes []string) {
	s := statement{tokens, map[string]Column{}}
	for _, c := range columns {
		s.columns[lex.Fold(c.Name)] = c
	}
	for _, check := range []func(int) string{s.castToDate, s.numberAsName, s.letterCase, s.division, s.truth, s.date, s.timeAsNumber, s.accents} {
		for i := range tokens {
			if note := check(i); note != "" {
				notes = append(notes, note)
				break
			}
		}
	}
	return notes
}

// column returns the one that a token names, or one with no name.
func (s statement) column(i int) Column {
	if !s.At(i).IsName() || s.At(i+1).Is("( .") {
		return Column{}
	}
	return s.columns[lex.Fold(s.At(i).Text)]
}

func (s statement) castToDate(i int) string {
	if s.At(i).Is("as") && s.At(i+1).Is("date datetime timestamp time") && s.At(i+2).Is(")") {
		const farthest = 100
		for j := i; j >= max(i-farthest, 0) && !s.At(j).Is("select"); j-- {
			if s.At(j).Is("cast") {
				return "a CAST to a date or a time keeps only the leading number in SQLite: use date(x), datetime(x) or time(x)"
			}
		}
	}
	return ""
}

func (s statement) numberAsName(i int) string {
	if t := s.At(i); t.Kind == lex.Number && len(t.Text) > 2 && s.columns[t.Text].Name != "" && !s.At(i-1).Is("= < > <= >= limit") {
		return fmt.Sprintf("%s is the number; the column of that name needs double quotes, as in %[1]q", t.Text)
	}
	return ""
}

func (s statement) letterCase(i int) string {
	hasCase := func(r rune) bool { return r > unicode.MaxASCII && unicode.SimpleFold(r) != r }
	folds := s.At(i-1).Is("like") || s.At(i-1).Is("=") && s.At(i+1).Is("collate") || s.At(i-1).Is("=") && s.At(i-5).Is("lower upper")
	if s.At(i).Kind == lex.String && folds && strings.ContainsFunc(s.At(i).Text, hasCase) {
		return "LIKE, NOCASE, lower and upper know the case of only A to Z; x REGEXP '(?i)text' ignores that of any letter"
	}
	return ""
}

func (s statement) accents(i int) string {
	c, at := s.column(i), i+1
	if s.At(at).Is(")") && s.At(i-2).Is("lower upper") {
		at++
	}
	if c.Accented != "" && s.At(at).Is("like") && s.At(at+1).Kind == lex.String && strings.ContainsFunc(s.At(at+1).Text, unicode.IsLetter) &&
		!strings.ContainsFunc(s.At(at+1).Text, func(r rune) bool { return r > unicode.MaxASCII }) {
		return fmt.Sprintf("%s has accents, as in %q, which LIKE does not ignore; _ stands for any one letter", lex.Quote(c.Name), c.Accented)
	}
	return ""
}

func (s statement) timeAsNumber(i int) string {
	c := s.column(i)
	if !s.At(i+1).Is("+ - * /") && (!s.At(i-2).Is("sum avg total") || !s.At(i+1).Is(")")) {
		return ""
	}
	hours, _, isClock := strings.Cut(c.Example, ":")
	switch {
	case c.Type == table.Date:
		return fmt.Sprintf("%s is a date, and counts as its year alone; julianday(%[1]s) counts in days", lex.Quote(c.Name))
	case c.Type == table.Text && isClock && hours != "" && strings.Trim(hours, "0123456789") == "":
		return fmt.Sprintf("%s is text such as '%s', and counts as its hours alone; add its minutes with substr(%[1]s, instr(%[1]s, ':') + 1, 2) / 60.0", lex.Quote(c.Name), c.Example)
	}
	return ""
}

// whole returns the length of the count, integer column or sum of one that starts at a token, or 0.
func (s statement) whole(i int) int {
	switch {
	case s.column(i).Type == table.Integer:
		return 1
	case s.At(i+1).Is("(") && s.At(i+3).Is(")") && (s.At(i).Is("count") || s.At(i).Is("sum") && s.column(i+2).Type == table.Integer):
		return 4
	}
	return 0
}

func (s statement) division(i int) string {
	// What comes before may have made it a float, as in 100.0 * a / b.
	scaled := s.At(i-1).Is("* / .") && (s.At(i-2).Kind != lex.Number || strings.Contains(s.At(i-2).Text, "."))
	if n := s.whole(i); n > 0 && !scaled && s.At(i+n).Is("/") && s.whole(i+n+1) > 0 {
		return "one integer divided by another drops the remainder; 1.0 * a / b keeps it"
	}
	return ""
}

func (s statement) truth(i int) string {
	c := s.column(i)
	if c.Type != table.Text || !slices.Contains([]string{"true", "false", "yes", "no"}, lex.Fold(c.Example)) {
		return ""
	}
	other := s.At(i + 2)
	compared := s.At(i + 1).Is("= == != <> is")
	spelledAlike := other.Kind == lex.String && len(other.Text) > 1 && other.Text[0]&0x20 == c.Example[0]&0x20 && other.Text[1]&0x20 == c.Example[1]&0x20
	alone := s.At(i-1).Is("where and or not when") && !s.At(i+1).Is("in like not regexp collate") || s.At(i-2).Is("sum avg total")
	if compared && !spelledAlike && !other.Is("null not") || !compared && alone {
		return fmt.Sprintf("%s is text such as '%s', which equals only that spelling in quotes, and counts as 0 and false", lex.Quote(c.Name), c.Example)
	}
	return ""
}

func (s statement) date(i int) string {
	c, operator := s.column(i), s.At(i+1)
	if c.Type != table.Date || !operator.Is("= == != <> < <= > >= between") {
		return ""
	}
	bound := s.At(i + 2)
	if operator.Is("between") && startsAsISO(bound) {
		bound = s.At(i + 4)
	}
	switch {
	case bound.Kind == lex.Number || bound.Kind == lex.String && bound.Text != "" && !startsAsISO(bound):
		return fmt.Sprintf("%s compares as text of the form 'YYYY-MM-DD', which %.40q does not have", lex.Quote(c.Name), bound.Text)
	case bound.Kind == lex.String && len(bound.Text) == len("2024-01-31") && strings.Contains(c.Example, ":") && !operator.Is("< >="):
		return fmt.Sprintf("%s has times, and all those of a day come after the day alone: compare date(%[1]s)", lex.Quote(c.Name))
	}
	return ""
}

// startsAsISO reports whether t is a string such as '2024', '2024-01' or '2024-01-31 10:00'.
func startsAsISO(t lex.Token) bool {
	const form = "0000-00-00"
	for i := range min(len(t.Text), len(form)) {
		if c := t.Text[i]; form[i] == '-' && c != '-' || form[i] == '0' && c-'0' > 9 {
			return false
		}
	}
	return t.Kind == lex.String && len(t.Text) != len("2024-01-3")
}
