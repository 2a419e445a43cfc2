package registry

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/base/term"
)

// maxWords bounds the requests of one search, since the API takes one word at a time.
const maxWords = 5

// A Query is the words of a search, in lower case.
type Query []string

// ParseQuery keeps the words that tell one server from another: "jira" of "a tool for Jira".
func ParseQuery(text string) (Query, error) {
	words := lists.Union(nil, strings.FieldsFunc(strings.ToLower(strings.TrimPrefix(text, Prefix)), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("./_-", r)
	}))
	if telling := lists.Minus(words, strings.Fields("a an and for i in mcp my need of on plugin server the to tool tools with")); len(telling) > 0 {
		words = telling
	}
	if len(words) == 0 || len(words) > maxWords {
		return nil, fmt.Errorf("search takes one to %d words, such as the name of a product", maxWords)
	}
	return words, nil
}

// Score says how well a server fits, from 0 for not at all. A word counts more in the
// name than in the description, and more as a whole word than as a part of one.
func (q Query) Score(name, description string) (score int) {
	for _, word := range q {
		inName, inDescription := fit(name, word, true), fit(description, word, false)
		if inName+inDescription > 0 {
			score += 100 + 3*inName + inDescription
		}
	}
	return score
}

// FitsAll reports whether a score is that of a server that has every word.
func (q Query) FitsAll(score int) bool { return score >= 100*len(q) }

func fit(text, word string, anywhere bool) int {
	text = strings.ToLower(text)
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	switch {
	case slices.Contains(words, word):
		return 2
	case anywhere && strings.Contains(text, word), slices.ContainsFunc(words, func(other string) bool { return strings.HasPrefix(other, word) }):
		return 1
	}
	return 0
}

// Found is one registry's part of a search.
type Found struct {
	Entries []*Entry
	// Err is why the registry was not heard. Entries are then those of earlier searches.
	Err error
	// Notes say what the entries lack.
	Notes []string
}

// Search returns the latest version of each entry whose name holds one of the words.
func (r Registry) Search(ctx context.Context, q Query, cache Cache) (f Found) {
	ctx, cancel := withPatience(ctx)
	defer cancel()
	seen := map[string]bool{}
	add := func(l listing) {
		for _, e := range l.Entries {
			if !seen[e.Server.Name] {
				seen[e.Server.Name], f.Entries = true, append(f.Entries, e)
			}
		}
	}
	for _, word := range q {
		var l listing
		if kept := cache.fresh(r, word); kept != nil {
			l = kept.listing
		} else if l, f.Err = r.list(ctx, word); f.Err != nil {
			break
		} else {
			cache.keep(r, word, l)
		}
		if add(l); l.Cut {
			f.Notes = append(f.Notes, fmt.Sprintf("%s has more than %d pages for %q, and the rest was not read: try a narrower word", r.Host(), maxPages, word))
		}
		if l.Unreadable > 0 {
			f.Notes = append(f.Notes, fmt.Sprintf("%s listed %s for %q, left out here", r.Host(), term.Count(l.Unreadable, "malformed server"), word))
		}
	}
	if f.Err == nil {
		return f
	}
	f.Err = fmt.Errorf("%s was not searched: %w", r.Host(), f.Err)
	kept := cache.all(r)
	slices.SortFunc(kept, func(a, b *cached) int { return b.Time.Compare(a.Time) })
	for _, earlier := range kept {
		add(earlier.listing)
	}
	if len(kept) > 0 {
		f.Notes = append(f.Notes, "its entries here are from earlier searches, the last on "+kept[0].Time.Local().Format(time.DateOnly))
	}
	return f
}
