package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mcprun/mcprun/plugins/documents/convert"
)

// choosePages returns the indexes that a list such as "1-3,7" or "Budget" names.
func choosePages(doc *convert.Document, list string) (pages []int, err error) {
	list = cmp.Or(strings.TrimSpace(list), "1-")
	if i := sheetNamed(doc, list); i >= 0 {
		return []int{i}, nil
	}
	if strings.EqualFold(list, "all") {
		list = "1-"
	}
	chosen := make([]bool, doc.Count)
	for item := range strings.SplitSeq(strings.Trim(list, "[]"), ",") {
		first, last, err := pageRange(doc, strings.Trim(item, ` "`))
		if err != nil {
			return nil, err
		}
		for i := first - 1; i < min(last, doc.Count); i++ {
			if !chosen[i] {
				pages, chosen[i] = append(pages, i), true
			}
		}
	}
	return pages, nil
}

// sheetNamed returns a sheet's index, or -1. A number that is both a name and a position is the position.
func sheetNamed(doc *convert.Document, name string) int {
	if n, err := strconv.Atoi(name); err == nil && n >= 1 && n <= doc.Count {
		return -1
	}
	return slices.IndexFunc(doc.Names, func(other string) bool { return strings.EqualFold(strings.TrimSpace(other), name) })
}

func pageRange(doc *convert.Document, item string) (first, last int, err error) {
	if i := sheetNamed(doc, item); i >= 0 {
		return i + 1, i + 1, nil
	}
	from, to, ranged := strings.Cut(strings.ReplaceAll(item, "–", "-"), "-")
	if !ranged {
		to = from
	}
	first, err = strconv.Atoi(strings.TrimSpace(from))
	last, lastErr := strconv.Atoi(cmp.Or(strings.TrimSpace(to), strconv.Itoa(max(doc.Count, first))))
	switch {
	case (err != nil || lastErr != nil) && doc.Names != nil:
		return 0, 0, fmt.Errorf("it has no sheet %.80q: its sheets are %s", item, sheetList(doc))
	case err != nil || lastErr != nil || first < 1 || last < first:
		return 0, 0, fmt.Errorf("%.80q in pages is not a %s or a range: give numbers from 1, as in 3 or 1-5,8 or 10-", item, doc.Unit)
	case first > doc.Count:
		return 0, 0, fmt.Errorf("it has no %s %d, only %s", doc.Unit, first, plural(doc.Count, doc.Unit))
	}
	return first, last, nil
}

func sheetList(doc *convert.Document) string {
	const most = 200
	var list []string
	for i, name := range doc.Names[:min(doc.Count, most)] {
		list = append(list, fmt.Sprintf("%d %.100q", i+1, name))
	}
	if doc.Count > most {
		list = append(list, "and more")
	}
	return strings.Join(list, ", ")
}

// ranges writes indexes as a list that choosePages takes.
func ranges(pages []int) string {
	var list []string
	for len(pages) > 0 {
		n := 1
		for n < len(pages) && pages[n] == pages[n-1]+1 {
			n++
		}
		item := strconv.Itoa(pages[0] + 1)
		if n > 1 {
			item += "-" + strconv.Itoa(pages[n-1]+1)
		}
		list, pages = append(list, item), pages[n:]
	}
	return strings.Join(list, ",")
}

// label names a page, as in "page 3" or `sheet 2 "Budget"`.
func label(doc *convert.Document, index int) string {
	text := doc.Unit + " " + strconv.Itoa(index+1)
	if doc.Names != nil {
		text += fmt.Sprintf(" %.100q", doc.Names[index])
	}
	return text
}
