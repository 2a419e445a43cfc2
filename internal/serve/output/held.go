package output

import (
	"crypto/rand"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	// maxHeldBytes is room for the largest result that a guest may return. When
	// it or maxHeldResults is passed, the result read longest ago goes.
	maxHeldBytes   = 64 << 20
	maxHeldResults = 256
	// heldTime outlasts a pause in a conversation.
	heldTime = 30 * time.Minute
)

// Pages holds the text that did not fit in results.
type Pages struct {
	mu sync.Mutex
	// results is in the order of last use.
	results []*heldResult
}

type heldResult struct {
	id     string
	size   int
	expiry *time.Timer
	// marks holds the places that cursors name, so that one can be read twice.
	marks []mark
}

// A mark is a place in a held result.
type mark struct {
	result *heldResult
	index  int
	// text is all that follows, and left its length in characters.
	text string
	left int
}

func (m mark) cursor() string { return m.result.id + "-" + strconv.Itoa(m.index) }

// hold keeps text, and returns the cursor for its start.
func (h *Pages) hold(text string, left int) string {
	h.mu.Lock()
	defer h.mu.Unlock()
	// The id cannot be guessed, since clients of --listen share the process.
	result := &heldResult{id: strings.ToLower(rand.Text()[:16]), size: len(text)}
	result.marks = []mark{{result, 0, text, left}}
	result.expiry = time.AfterFunc(heldTime, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.drop(result)
	})
	size := result.size
	for _, held := range h.results {
		size += held.size
	}
	for len(h.results) > 0 && (size > maxHeldBytes || len(h.results) >= maxHeldResults) {
		size -= h.results[0].size
		h.drop(h.results[0])
	}
	h.results = append(h.results, result)
	return result.marks[0].cursor()
}

func (h *Pages) drop(result *heldResult) {
	result.expiry.Stop()
	h.results = slices.DeleteFunc(h.results, func(r *heldResult) bool { return r == result })
}

func (h *Pages) find(cursor string) (mark, bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	id, number, _ := strings.Cut(cursor, "-")
	index, err := strconv.Atoi(number)
	i := slices.IndexFunc(h.results, func(r *heldResult) bool { return r.id == id })
	if err != nil || i < 0 || index < 0 || index >= len(h.results[i].marks) {
		return mark{}, false
	}
	result := h.results[i]
	h.drop(result)
	h.results = append(h.results, result)
	result.expiry.Reset(heldTime)
	return result.marks[index], true
}

// advance returns the cursor for the text that follows a page read at from.
func (h *Pages) advance(from mark, text string, left int) string {
	h.mu.Lock()
	defer h.mu.Unlock()
	result := from.result
	if next := from.index + 1; next < len(result.marks) && result.marks[next].left == left {
		return result.marks[next].cursor()
	}
	m := mark{result, len(result.marks), text, left}
	result.marks = append(result.marks, m)
	return m.cursor()
}
