package quickjs

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/mcprun/mcprun/hostfuncs"
)

// maxWebSockets bounds the messages that the gate gathers for one script.
const maxWebSockets = 8

type jsRequest struct {
	cancel context.CancelFunc
	size   int
	// reading is set once the script has the response, and asks for its body.
	reading bool
	// busy is set from the start of a step until its delivery, during which
	// only the step's goroutine may use the fields below.
	busy     bool
	body     io.ReadCloser
	buffer   []byte
	upgraded *hostfuncs.WebSocket
}

// A jsHead is the head of a request or of a response.
type jsHead struct {
	Method     string      `json:"method,omitempty"`
	Follow     bool        `json:"follow,omitempty"`
	Status     int         `json:"status"`
	StatusText string      `json:"statusText"`
	URL        string      `json:"url"`
	Headers    [][2]string `json:"headers"`
}

// beginRequest starts a request. If upgrade is set and the server agrees, the
// request's number goes on as a socket's.
func (s *script) beginRequest(params, body []byte, upgrade bool) (any, error) {
	n := &s.network
	var asked jsHead
	if err := json.Unmarshal(params, &asked); err != nil {
		return nil, err
	}
	if n.held+len(body) > hostfuncs.MaxResponse {
		return nil, &jsError{"ENOBUFS", fmt.Sprintf("the bodies of its open requests are over the limit of %d MiB", hostfuncs.MaxResponse>>20)}
	}
	if n.makeRoom() != nil || !s.Descriptors.Take() {
		return nil, errTooMany()
	}
	header := http.Header{}
	for _, pair := range asked.Headers {
		header.Add(pair[0], pair[1])
	}
	ctx, cancel := context.WithCancel(s.Ctx)
	request, sent := &jsRequest{cancel: cancel, size: len(body)}, bytes.Clone(body)
	n.lastID++
	n.requests[n.lastID], n.held = request, n.held+len(body)
	s.stepRequest(n.lastID, func() (_ any, err error) {
		var resp *http.Response
		if upgrade {
			resp, request.upgraded, err = s.upgrade(ctx, asked, header) //nolint:bodyclose // closed when the request ends
		} else {
			resp, err = s.Sandbox.Send(ctx, asked.Method, asked.URL, header, sent, asked.Follow) //nolint:bodyclose // likewise
		}
		if err != nil {
			return nil, err
		}
		request.body = resp.Body
		return asText(responseHead(resp)), nil
	})
	return strconv.Itoa(n.lastID), nil
}

func (s *script) upgrade(ctx context.Context, asked jsHead, header http.Header) (*http.Response, *hostfuncs.WebSocket, error) {
	req, err := http.NewRequestWithContext(ctx, asked.Method, asked.URL, nil)
	if err != nil {
		return nil, nil, err
	}
	req.Header = header
	return s.Sandbox.HTTP.Upgrade(req)
}

func responseHead(resp *http.Response) jsHead {
	_, statusText, _ := strings.Cut(resp.Status, " ")
	address := *resp.Request.URL
	address.Fragment = ""
	head := jsHead{Status: resp.StatusCode, StatusText: statusText, URL: address.String(), Headers: [][2]string{}}
	for _, name := range slices.Sorted(maps.Keys(resp.Header)) {
		for _, value := range resp.Header[name] {
			head.Headers = append(head.Headers, [2]string{strings.ToLower(name), value})
		}
	}
	return head
}

// readResponse starts reading the next piece of a body. An empty one ends it.
func (s *script) readResponse(id int) error {
	request := s.network.requests[id]
	if request == nil || request.busy {
		return &jsError{"ECONNRESET", "the response was closed: a request does not outlive the call that made it"}
	}
	if err := s.network.makeRoom(); err != nil {
		return err
	}
	request.reading = true
	s.stepRequest(id, func() (any, error) {
		if request.buffer == nil {
			request.buffer = make([]byte, maxPiece)
		}
		n, err := io.ReadAtLeast(request.body, request.buffer, 1)
		if errors.Is(err, io.EOF) {
			err = nil
		}
		return request.buffer[:n], err
	})
	return nil
}

func (s *script) stepRequest(id int, do func() (any, error)) {
	request := s.network.requests[id]
	request.busy = true
	s.network.step(id, do, func(step *jsStep) {
		request.busy = false
		piece, isPiece := step.payload.([]byte)
		switch {
		case s.network.requests[id] == nil:
			request.close()
			step.err = errCutOff()
		case request.upgraded != nil:
			step.err = s.keepWebSocket(id, request)
		case step.err != nil || isPiece && len(piece) == 0:
			s.endRequest(id)
		}
	})
}

// keepWebSocket turns a request into a socket, which takes over its descriptor.
func (s *script) keepWebSocket(id int, request *jsRequest) error {
	n, open := &s.network, 0
	for _, socket := range n.sockets {
		if socket.web != nil {
			open++
		}
	}
	if open >= maxWebSockets {
		s.endRequest(id)
		return &jsError{"EMFILE", fmt.Sprintf("it has %d WebSockets open, which is the limit: close one first", open)}
	}
	delete(n.requests, id)
	request.cancel()
	n.sockets[id], n.held = &jsSocket{web: request.upgraded}, n.held-request.size
	return nil
}

func (q *jsRequest) close() {
	if q.body != nil {
		_ = q.body.Close()
	}
	if q.upgraded != nil {
		_ = q.upgraded.Close()
	}
}

// endRequest cancels a request, if it is open.
func (s *script) endRequest(id int) {
	request := s.network.requests[id]
	if request == nil {
		return
	}
	delete(s.network.requests, id)
	s.network.held -= request.size
	s.Descriptors.Release()
	if !request.busy {
		request.close()
	}
	request.cancel()
}
