package console

import (
	"strings"
	"sync"
	"unique"

	"github.com/mcprun/mcprun/internal/state/audit"
)

const (
	// historyBytes bounds the memory of the calls that are kept: some 200,000 ordinary ones.
	historyBytes = 96 << 20
	// callBytes is what a call takes besides its names.
	callBytes = 350
	// historyFiles of the log hold more than that, so older ones are not read.
	historyFiles = 10
)

// A call is an entry of the log.
type call struct {
	audit.Entry
	// N numbers the calls from 1, for as long as the site runs.
	N int
	// text is what a search looks in, in lower case.
	text string
}

func (c *call) size() int { return callBytes + 2*len(c.text) + len(c.Arguments) }

// A history is the newest part of the log, read once and then followed.
type history struct {
	mu     sync.Mutex
	reader *audit.Reader
	calls  []*call
	bytes  int
	total  int
}

// catchUp reads what is new. It returns the calls, oldest first, which must not be changed.
func (h *history) catchUp() (calls []*call, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.reader.MaxFiles = historyFiles
	err = h.reader.Read(func(e *audit.Entry) error {
		h.total++
		c := &call{Entry: *e, N: h.total, text: searchText(e)}
		for _, repeated := range []*string{&c.Project, &c.Client, &c.Plugin, &c.Digest, &c.Confinement, &c.Tool, &c.Risk, &c.Outcome} {
			*repeated = unique.Make(*repeated).Value()
		}
		h.calls, h.bytes = append(h.calls, c), h.bytes+c.size()
		for h.bytes > historyBytes {
			h.calls, h.bytes = h.calls[1:], h.bytes-h.calls[0].size()
		}
		return nil
	})
	return h.calls, err
}

// readAhead reads the log while the browser starts. The first page meets any error again.
func (h *history) readAhead() { go func() { _, _ = h.catchUp() }() }

func searchText(e *audit.Entry) string {
	words := append(append([]string{e.Tool}, e.Files...), e.Hosts...)
	for _, d := range e.Denials {
		words = append(words, d.Resource, d.Reason)
	}
	return strings.ToLower(strings.Join(words, "\n"))
}

// find returns the call numbered n.
func (h *history) find(n int) (*call, error) {
	calls, err := h.catchUp()
	if err != nil {
		return nil, err
	} else if len(calls) == 0 || n < calls[0].N || n > calls[len(calls)-1].N {
		return nil, errNoPage
	}
	return calls[n-calls[0].N], nil
}
