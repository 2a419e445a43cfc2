package remote

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/mcprun/mcprun/internal/base/clock"
	"github.com/mcprun/mcprun/internal/driver"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
)

const (
	// listenDelay is how long a handshake waits for the server's own stream, and
	// the first pause before that stream is opened again.
	listenDelay = time.Second
	// maxListenDelay is the longest such pause.
	maxListenDelay = time.Minute
)

var errTooManyParts = errors.New("the message has too many parts")

func isEventStream(resp *http.Response) bool {
	return strings.HasPrefix(strings.ToLower(resp.Header.Get("Content-Type")), "text/event-stream")
}

// A countedBody is a response that fails once a message in it has too many parts.
type countedBody struct {
	io.ReadCloser
	release func()
	// events is set for a stream, where an empty line starts a new message.
	events bool
	// hear is given each message before the reader has its end.
	hear func(message []byte, event bool)

	driver.PartCounter
	inLine  bool
	message []byte
}

func (b *countedBody) Read(p []byte) (int, error) {
	if b.Parts > driver.MaxParts {
		return 0, errTooManyParts
	}
	n, err := b.ReadCloser.Read(p)
	for line := range bytes.Lines(p[:n]) {
		if !b.Count(line) {
			return 0, errTooManyParts
		}
		if b.message = append(b.message, line...); len(b.message) > sandbox.MaxOutput {
			return 0, sandbox.OutputLimit()
		}
		if b.inLine = b.inLine || len(bytes.Trim(line, "\r\n")) > 0; line[len(line)-1] == '\n' {
			if b.events && !b.inLine {
				b.endMessage()
				b.Parts = 0
			}
			b.inLine = false
		}
	}
	if err == io.EOF {
		b.endMessage()
	}
	return n, err
}

func (b *countedBody) endMessage() {
	b.hear(b.message, b.events)
	b.message = nil
}

func (b *countedBody) Close() error {
	defer b.release()
	return b.ReadCloser.Close()
}

// listen answers the SDK's request for the stream on which a server speaks
// unasked, with one that lasts as long as the link. The real one is optional and
// often cut by proxies; the SDK would wait for it, and fail a call when it broke.
func (w *wire) listen(req *http.Request) *http.Response {
	heard, pipe := io.Pipe()
	tried := make(chan struct{})
	go func() {
		defer pipe.Close()
		settle := func() { close(tried) }
		for pause := listenDelay; ; pause = min(2*pause, maxListenDelay) {
			began := time.Now()
			again := w.relay(req, pipe, settle)
			if settle = func() {}; time.Since(began) > maxListenDelay/2 {
				pause = listenDelay
			}
			if !again || !clock.Sleep(w.life, pause) {
				<-w.life.Done()
				return
			}
		}
	}()
	select {
	case <-tried:
	case <-time.After(listenDelay):
	}
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"text/event-stream"}}, Body: heard, Request: req}
}

// relay copies the whole events of one stream, and reports whether the server
// may have another to give.
func (w *wire) relay(req *http.Request, to io.Writer, opened func()) (again bool) {
	resp, err := w.authorized(req, false)
	if opened(); err != nil {
		return true
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK || !isEventStream(resp) {
		return resp.StatusCode >= http.StatusInternalServerError
	}
	var event []byte
	for lines := bufio.NewReader(resp.Body); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return true
		}
		if event = append(event, line...); len(bytes.TrimRight(line, "\r\n")) == 0 {
			if _, err := to.Write(event); err != nil {
				return false
			}
			event = nil
		}
	}
}
