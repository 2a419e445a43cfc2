package output

import (
	"encoding/base64"
	"fmt"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// ReadMoreTool is the tool that takes a cursor.
const ReadMoreTool = "mcprun_read_more"

// First returns the first page of a result, and holds the rest. fits is nil
// unless the tool has an output schema. It does not change the result.
func (ps *Pages) First(result *mcp.CallToolResult, budget int, fits Fits) *mcp.CallToolResult {
	first, h := *result, new(held)
	first.Content = nil
	for _, block := range result.Content {
		first.Content = append(first.Content, h.sendable(block, budget)...)
	}
	if len(first.Meta) > 0 && exceeds(map[string]any(first.Meta), budget) {
		first.Content = append(first.Content, h.setAside(string(Encode(first.Meta)), ", in the result's _meta"))
		first.Meta = smallMembers(first.Meta, budget/8)
	}
	// Hosts show the model either the text or the structured content, and mostly
	// they say the same. So each has the budget, and once either is cut, both share it.
	room := budget
	if whole, _ := first.StructuredContent.(map[string]any); whole != nil && exceeds(whole, budget) {
		if first.StructuredContent = nil; fits == nil {
			first.Content = withText(first.Content, whole)
		} else {
			notice := h.setAside(string(Encode(whole)), ": the whole structured result, from its start")
			first.StructuredContent = shorten(whole, budget/2, notice.Text, fits)
			if room -= budget / 2; len(first.Content) == 0 || start(first.Content...).left+blockCost+cost(notice) <= room {
				first.Content = append(first.Content, notice)
			}
		}
	}
	if len(first.Content) > 0 {
		first.Content = h.firstPage(first.Content, room)
	}
	if h.places != nil {
		ps.hold(h)
	}
	return &first
}

func (h *held) firstPage(content []mcp.Content, budget int) []mcp.Content {
	page, end := start(content...).cut(budget)
	if end.first == nil {
		return page
	}
	// A screenshot after a long text comes with the first page, if all such do.
	var media mediaBudget
	isText := func(block mcp.Content) bool { return mediaOf(block) == nil }
	later := slices.DeleteFunc(slices.Clone(end.rest), isText)
	if len(later) > 0 && !slices.ContainsFunc(content, func(block mcp.Content) bool { return !media.take(block) }) {
		if room := budget - start(later...).left - blockCost; room >= max(budget/2, 2*noticeRoom) {
			texts := slices.DeleteFunc(slices.Clone(content), func(block mcp.Content) bool { return slices.Contains(later, block) })
			page = h.firstPage(texts, room)
			return slices.Insert(page, len(page)-1, later...)
		}
	}
	// The rest of a block that was cut keeps the whole block in memory.
	h.weight += Weight(&mcp.CallToolResult{Content: content})
	return append(page, &mcp.TextContent{Text: h.add(end, end.blocks())})
}

// sendable returns what stands for a block, with what no page could hold set aside.
func (h *held) sendable(block mcp.Content, budget int) []mcp.Content {
	data := mediaOf(block)
	if len(data) > maxMediaBytes {
		what := fmt.Sprintf(", of base64: an image or file of %.1f MiB, which is too large to send. Better ask for a smaller one", float64(len(data))/(1<<20))
		return []mcp.Content{h.setAside(base64.StdEncoding.EncodeToString(data), what)}
	}
	if meta := metaOf(block); meta != nil && exceeds(meta, budget/4) {
		return append(h.sendable(withoutMeta(block), budget), h.setAside(string(Encode(meta)), ", in its _meta"))
	}
	if textOf(block) == "" && cost(block) > max(budget/2, noticeRoom) { // as a link with a data: address
		return Text(string(Encode(block))).Content
	}
	return []mcp.Content{block}
}

func withoutMeta(block mcp.Content) mcp.Content {
	switch b := block.(type) {
	case *mcp.TextContent:
		block = new(*b)
	case *mcp.ImageContent:
		block = new(*b)
	case *mcp.AudioContent:
		block = new(*b)
	case *mcp.ResourceLink:
		block = new(*b)
	case *mcp.EmbeddedResource:
		r := new(*b.Resource)
		r.Meta, block = nil, &mcp.EmbeddedResource{Resource: r, Annotations: b.Annotations}
	}
	*fieldsOf(block).meta = nil
	return block
}

// smallMembers returns those that fit in room together, the smallest first.
func smallMembers(object map[string]any, room int) map[string]any {
	kept := map[string]any{}
	for _, m := range bySize(object, room) {
		if room -= m.size; room >= 0 {
			kept[m.name] = object[m.name]
		}
	}
	return kept
}
