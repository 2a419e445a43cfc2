package console

import (
	"fmt"
	"html/template"
	"net/url"
	"path/filepath"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/consent"
	"github.com/mcprun/mcprun/internal/manage/grants"
)

func templateFuncs() template.FuncMap {
	return template.FuncMap{
		"link":        link,
		"count":       count,
		"number":      func(n int) string { return humanize.Comma(int64(n)) },
		"bytes":       func(n int) string { return humanize.Bytes(uint64(max(n, 0))) },
		"when":        when,
		"took":        func(ms float64) string { return time.Duration(ms * 1e6).Round(100 * time.Microsecond).String() },
		"sentence":    sentence,
		"plain":       withoutCommand,
		"shorten":     term.Shorten,
		"quote":       func(words []string) string { return term.Quote(words...) },
		"join":        strings.Join,
		"origins":     hostfuncs.DescribeOrigins,
		"confinement": describeConfinement,
		"technically": consent.DescribeConfinement,
		"changed":     func(c change) diff { return diffOf(consent.ChangedLines(c)) },
		"pathFlag":    grants.PathFlag,
		"base":        filepath.Base,
		"escape":      url.PathEscape,
		"diff":        unified,
	}
}

// link returns path with a query of names and values. A list repeats its name, and an empty value is left out.
func link(path string, pairs ...any) string {
	query := url.Values{}
	for i := 0; i+1 < len(pairs); i += 2 {
		name := fmt.Sprint(pairs[i])
		if list, ok := pairs[i+1].([]string); ok {
			query[name] = append(query[name], list...)
		} else if value := fmt.Sprint(pairs[i+1]); value != "" {
			query.Add(name, value)
		}
	}
	if len(query) == 0 {
		return path
	} else if strings.Contains(path, "?") {
		return path + "&" + query.Encode()
	}
	return path + "?" + query.Encode()
}

func count(n int, noun string) string {
	_, noun, _ = strings.Cut(term.Count(n, noun), " ")
	return humanize.Comma(int64(n)) + " " + noun
}

// when gives a time as briefly as its distance from today allows.
func when(t time.Time) string {
	t, now := t.Local(), time.Now()
	switch {
	case t.Year() != now.Year():
		return t.Format("2 Jan 2006")
	case t.YearDay() != now.YearDay():
		return t.Format("2 Jan 15:04")
	}
	return t.Format(time.TimeOnly)
}

// sentence gives an error or a reason its full stop, and a capital unless it may start with a name.
func sentence(text string) string {
	if text = strings.TrimSpace(text); text == "" {
		return ""
	}
	first, _, _ := strings.Cut(text, " ")
	if strings.Contains(" a an another cannot declined: it its no nobody nothing only setting some that the there this you your ", " "+first+" ") {
		r, size := utf8.DecodeRuneInString(text)
		text = string(unicode.ToUpper(r)) + text[size:]
	}
	if strings.ContainsAny(text[len(text)-1:], ".?!:") || text != withoutCommand(text) {
		return text
	}
	return text + "."
}

// withoutCommand drops from each line the shell command that it ends in, and the words that
// lead up to it. It is for a page that has a button in its place.
func withoutCommand(text string) string {
	program, _, _ := strings.Cut(term.Command(), " --home ")
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if before, _, found := strings.Cut(line, ": "+program+" "); found {
			if at := strings.LastIndex(before, ". "); at >= 0 {
				before = before[:at]
			}
			lines[i] = before + "."
		}
	}
	return strings.Join(lines, "\n")
}

// A label is a state in a word or two, with what it means and a class for its colour.
type label struct{ Text, Meaning, Tone string }

func describeConfinement(confinement string) label {
	switch confinement {
	case "wasm":
		return label{"Sandboxed", "It runs sealed off from your computer, and reaches only what is listed here.", "good"}
	case "os":
		return label{"Confined", "It is an ordinary program, which your system holds to what is listed here.", "good"}
	case "remote":
		return label{"Remote", "It runs on another machine, and gets only what your assistant sends it.", "plain"}
	}
	return label{"Not confined", "It runs with all of your rights, and can reach anything that you can.", "bad"}
}
