package output

import (
	"math"
	"strings"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/base/term"
)

const (
	// noticeRoom is the part of a page that is left for the notice at its end.
	noticeRoom = 160
	// blockCost is the JSON around each further block, so that a great many empty ones count.
	blockCost = 32
	// Images, audio and files are not read as text, and have a budget of their
	// own. maxMediaBytes is 7 MiB of base64, in a message of at most 8 MiB.
	maxMediaBytes = 7 << 20 / 4 * 3
	// maxMediaBlocks is as many images as Claude's API takes at their full size.
	maxMediaBlocks = 20
)

// cut returns the page that starts at p, and where the next one does, if any.
// It changes no block.
func (p place) cut(budget int) (page []mcp.Content, end place) {
	room := budget
	if p.left > budget {
		room = max(budget-noticeRoom, (budget+1)/2)
	}
	var media mediaBudget
	for p.first != nil {
		text, size := textOf(p.first), math.MaxInt
		if len(text)/utf8.UTFMax <= budget { // A long one is not counted again for each of its pages.
			size = cost(p.first)
		}
		// A block is cut only if keeping it whole would leave much of a page empty.
		cuts := text != "" && (len(page) == 0 || size > budget/2 && room > budget/4)
		switch {
		case size > room && cuts:
			return p.cutInside(page, room)
		case !media.take(p.first) || size > room && len(page) > 0:
			return page, p
		}
		page, p, room = append(page, p.first), p.following(p.left-size), room-size-blockCost
	}
	return page, p
}

// cutInside ends a page in the text of p's first block. Even a resource goes on
// as plain text: a cut one would pass for whole.
func (p place) cutInside(page []mcp.Content, room int) ([]mcp.Content, place) {
	text, f := textOf(p.first), fieldsOf(p.first)
	head := &mcp.TextContent{Annotations: *f.annotations, Meta: *f.meta}
	if embedded, ok := p.first.(*mcp.EmbeddedResource); ok {
		text = embedded.Resource.URI + ":\n" + text
		p.left += utf8.RuneCountInString(text) + cost(head) - cost(p.first)
	}
	part, rest := CutChars(text, max(room-cost(head), 1))
	if end := strings.LastIndexByte(part, '\n') + 1; rest != "" && end > len(part)/2 {
		part, rest = text[:end], text[end:]
	}
	head.Text = part
	tail := &mcp.TextContent{Annotations: head.Annotations}
	left := p.left - cost(head) + cost(tail)
	if tail.Text = rest; rest == "" {
		return append(page, head), p.following(left - cost(tail))
	}
	return append(page, head), place{first: tail, rest: p.rest, left: left}
}

// following returns the place after p's first block, given the cost of all that follows.
func (p place) following(left int) place {
	if len(p.rest) == 0 {
		return place{}
	}
	return place{first: p.rest[0], rest: p.rest[1:], left: left - blockCost}
}

// blocks is for a notice, since images and files are no characters.
func (p place) blocks() string {
	if len(p.rest) == 0 && mediaOf(p.first) == nil {
		return ""
	}
	return ", in " + term.Count(1+len(p.rest), "block")
}

// cost is about how many characters a block takes, without its binary data.
func cost(block mcp.Content) int {
	size := utf8.RuneCountInString(textOf(block))
	switch b := block.(type) {
	case *mcp.ResourceLink:
		return chars(b)
	case *mcp.EmbeddedResource:
		size += len(b.Resource.URI) + len(b.Resource.MIMEType) + blockCost
	case *mcp.ImageContent:
		size += len(b.MIMEType)
	case *mcp.AudioContent:
		size += len(b.MIMEType)
	}
	if meta := metaOf(block); meta != nil {
		size += chars(meta)
	}
	if annotations := *fieldsOf(block).annotations; annotations != nil {
		size += chars(annotations)
	}
	return size
}

func chars(value any) int { return utf8.RuneCount(Encode(value)) }

type mediaBudget struct{ bytes, blocks int }

// take reports whether a page still has room for a block's binary data.
func (m *mediaBudget) take(block mcp.Content) bool {
	if data := mediaOf(block); data != nil {
		m.bytes, m.blocks = m.bytes+len(data), m.blocks+1
	}
	return m.bytes <= maxMediaBytes && m.blocks <= maxMediaBlocks
}

// CutChars cuts text after n characters.
func CutChars(text string, n int) (head, rest string) {
	for i := range text {
		if n--; n < 0 {
			return text[:i], text[i:]
		}
	}
	return text, ""
}
