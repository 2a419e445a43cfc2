package convert

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// maxText is the most text that a word processor's file may hold: some 10,000 pages.
const maxText = 32 << 20

var errTooLong = fmt.Errorf("it holds over %d MiB of text, which is more than can be read", maxText>>20)

// Page breaks travel in the text as characters that XML does not allow.
const (
	// hardBreak is one that the author put in.
	hardBreak = "\f"
	// softBreak is where a page ended when the file was last saved.
	softBreak = "\v"
	// softOrHard is where a section ends. It starts a page unless one has just begun.
	softOrHard = "\x1c"
	breaks     = hardBreak + softBreak + softOrHard
)

// A flow collects blocks, and what is worth saying about them.
type flow struct {
	blocks            []block
	size              int
	pictures, tracked bool
	err               error
}

// spend counts text that is about to be kept, and reports whether there is room.
func (f *flow) spend(n int) bool {
	if f.size += n; f.size > maxText {
		f.err = cmp.Or(f.err, errTooLong)
	}
	return f.err == nil
}

func (f *flow) add(blocks ...block) {
	for _, b := range blocks {
		if f.spend(len(b.text) + 32) {
			f.blocks = append(f.blocks, b)
		}
	}
}

// pages cuts the flow at its breaks.
func (f *flow) pages() (pages []string, recorded bool) {
	var page []block
	for _, b := range f.blocks {
		for {
			end := strings.IndexAny(b.text, breaks)
			if end < 0 {
				break
			}
			head, mark := b, b.text[end:end+1]
			if head.text, b.text = strings.TrimRight(b.text[:end], " \n"), strings.TrimLeft(b.text[end+1:], "\n"); head.text != "" {
				page = append(page, head)
			}
			if recorded = recorded || mark == softBreak; len(page) > 0 || mark == hardBreak {
				pages, page = append(pages, render(page)), nil
			}
		}
		if b.text != "" {
			page = append(page, b)
		}
	}
	if len(page) > 0 || len(pages) == 0 {
		pages = append(pages, render(page))
	}
	return pages, recorded
}

// document returns a word processor's flow as pages, between its headers and footers.
func (f *flow) document(kind string, headers, footers []string) (*Document, error) {
	// fullPage is more text than a printed page holds.
	const fullPage = 6000
	pages, recorded := f.pages()
	var warnings []string
	if !recorded && slices.ContainsFunc(pages, func(page string) bool { return len(page) > fullPage }) {
		warnings = append(warnings, "The file does not record where its pages end, so only the breaks that its author put in are counted.")
	}
	if f.tracked {
		warnings = append(warnings, "It has tracked changes, and is shown as if they were accepted.")
	}
	pictured := f.pictures && !slices.ContainsFunc(pages, func(page string) bool {
		return page != "" && !strings.HasPrefix(page, "[Picture: ") || strings.Contains(page, "\n")
	})
	pages[0] = joinBlocks(append(margins("Header", headers), pages[0]))
	pages[len(pages)-1] = joinBlocks(append([]string{pages[len(pages)-1]}, margins("Footer", footers)...))
	return &Document{
		Kind: kind, Unit: "page", Count: len(pages), Warning: func() string { return strings.Join(warnings, "\n") },
		Page: func(index, _ int, _ time.Time) (Page, error) { return textPage(pages[index], pictured), nil },
	}, f.err
}

// margins returns each different header or footer once.
func margins(kind string, texts []string) (lines []string) {
	seen := map[string]bool{"": true}
	for _, text := range texts {
		if text = oneLine(strings.NewReplacer("| --- ", "", "|", "", "<br>", "").Replace(text)); !seen[text] {
			lines, seen[text] = append(lines, "["+kind+": "+text+"]"), true
		}
	}
	return lines
}

func textPage(text string, onlyPictures bool) (page Page) {
	if page.Text = text; onlyPictures {
		page.Scanned, page.Flaw = true, "There are only pictures here, perhaps scanned. Reading any text in them takes OCR."
	}
	return page
}
