package output

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// When maxHeldBytes or maxHeldResults is passed, the result read longest ago goes.
	maxHeldBytes   = 64 << 20
	maxHeldResults = 256
	// heldTime outlasts a pause in a conversation.
	heldTime = 30 * time.Minute
)

// Pages holds what did not fit in results. The zero value is ready, and safe
// for concurrent use.
type Pages struct {
	mu sync.Mutex
	// results is in the order of last use.
	results []*held
}

// A held is the rest of one result.
type held struct {
	// id cannot be guessed, since clients of --listen share the process.
	id     string
	weight int
	expiry *time.Timer
	// places holds those that cursors name, so that one can be read twice.
	places []place
}

// A place is where a page starts.
type place struct {
	first mcp.Content // which may be the end of a block that was cut
	rest  []mcp.Content
	left  int // the cost of all of it
	next  int // the index of the place where its page last ended
}

// start returns the place at the start of some blocks.
func start(blocks ...mcp.Content) place {
	p := place{first: blocks[0], rest: blocks[1:], left: -blockCost}
	for _, block := range blocks {
		p.left += blockCost + cost(block)
	}
	return p
}

// add keeps a place, and returns a notice that leads to it.
func (h *held) add(p place, what string) string {
	if h.id == "" {
		h.id = strings.ToLower(rand.Text()[:16])
	}
	h.places = append(h.places, p)
	return h.notice(len(h.places)-1, what)
}

// setAside keeps text apart from the pages, and returns a notice in its place.
func (h *held) setAside(text, what string) *mcp.TextContent {
	h.weight += len(text)
	return &mcp.TextContent{Text: h.add(start(&mcp.TextContent{Text: text}), what)}
}

func (h *held) notice(index int, what string) string {
	return fmt.Sprintf(`[%d more characters%s. To continue, call %s with cursor="%s-%d".]`, h.places[index].left, what, ReadMoreTool, h.id, index)
}

func (ps *Pages) hold(h *held) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	h.expiry = time.AfterFunc(heldTime, func() {
		ps.mu.Lock()
		defer ps.mu.Unlock()
		ps.drop(h)
	})
	weight := h.weight
	for _, other := range ps.results {
		weight += other.weight
	}
	for len(ps.results) > 0 && (weight > maxHeldBytes || len(ps.results) >= maxHeldResults) {
		weight -= ps.results[0].weight
		ps.drop(ps.results[0])
	}
	ps.results = append(ps.results, h)
}

func (ps *Pages) drop(h *held) {
	h.expiry.Stop()
	ps.results = slices.DeleteFunc(ps.results, func(other *held) bool { return other == h })
}

// Next returns the page at a cursor.
func (ps *Pages) Next(cursor string, budget int) *mcp.CallToolResult {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	id, number, _ := strings.Cut(strings.Trim(cursor, `" `), "-")
	index, err := strconv.Atoi(number)
	i := slices.IndexFunc(ps.results, func(h *held) bool { return h.id == id })
	if err != nil || i < 0 || index < 0 || index >= len(ps.results[i].places) {
		return Failure("The cursor %.40q is unknown or has expired. Call the tool again for a new one.", cursor)
	}
	h := ps.results[i]
	ps.drop(h)
	ps.results = append(ps.results, h)
	h.expiry.Reset(heldTime)

	page, end := h.places[index].cut(budget)
	if end.first != nil {
		if next := h.places[index].next; next == 0 || h.places[next].left != end.left {
			h.places[index].next = len(h.places)
			h.places = append(h.places, end)
		}
		page = append(page, &mcp.TextContent{Text: h.notice(h.places[index].next, end.blocks())})
	}
	return &mcp.CallToolResult{Content: page}
}
