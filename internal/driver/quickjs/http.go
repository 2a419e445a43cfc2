package quickjs

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
)

// maxPiece is how much of a response a script gets at a time.
const maxPiece = 256 << 10

// jsRequests holds a script's HTTP requests, which run beside it. Each takes
// one step at a time, and only when the script asks, so what the host holds for
// it is bounded. None outlives its call.
type jsRequests struct {
	open   map[int]*jsRequest
	lastID int
	// held counts the bytes of request bodies.
	held int
	// steps carries finished steps; pending counts those not yet delivered.
	steps   chan jsStep
	pending int
	running sync.WaitGroup
}

type jsRequest struct {
	cancel context.CancelFunc
	size   int
	// busy is set from the start of a step until its delivery, during which
	// only the step's goroutine may use the fields below.
	busy   bool
	body   io.ReadCloser
	buffer []byte
}

// A jsStep is the outcome of a step: a head as JSON, a piece of the body, or an error.
type jsStep struct {
	id      int
	request *jsRequest
	payload any
	err     error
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

func (s *script) beginRequest(params, body []byte) (any, error) {
	r := &s.http
	var asked jsHead
	if err := json.Unmarshal(params, &asked); err != nil {
		return nil, err
	}
	if r.held+len(body) > hostfuncs.MaxResponse {
		return nil, fmt.Errorf("the bodies of its open requests are over the limit of %d MiB", hostfuncs.MaxResponse>>20)
	}
	if r.pending >= sandbox.MaxDescriptors || !s.Descriptors.Take() {
		return nil, &jsError{"EMFILE", "it has too many files and requests open: read or cancel each response"}
	}
	header := http.Header{}
	for _, pair := range asked.Headers {
		header.Add(pair[0], pair[1])
	}
	if r.open == nil {
		r.open, r.steps = map[int]*jsRequest{}, make(chan jsStep, 2*sandbox.MaxDescriptors)
	}
	ctx, cancel := context.WithCancel(s.Ctx)
	request, sent := &jsRequest{cancel: cancel, size: len(body)}, bytes.Clone(body)
	r.lastID++
	r.open[r.lastID], r.held = request, r.held+len(body)
	r.step(r.lastID, func() (any, error) {
		resp, err := s.Sandbox.Send(ctx, asked.Method, asked.URL, header, sent, asked.Follow) //nolint:bodyclose // closed when the request ends
		if err != nil {
			return nil, err
		}
		request.body = resp.Body
		return asText(responseHead(resp)), nil
	})
	return strconv.Itoa(r.lastID), nil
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
	request := s.http.open[id]
	if request == nil || request.busy {
		return &jsError{"ECONNRESET", "the response was closed: a request does not outlive the call that made it"}
	}
	s.http.step(id, func() (any, error) {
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

func (r *jsRequests) step(id int, do func() (any, error)) {
	request := r.open[id]
	request.busy = true
	r.pending++
	r.running.Go(func() {
		payload, err := do()
		r.steps <- jsStep{id, request, payload, err}
	})
}

// deliver hands a finished step to the script.
func (s *script) deliver(step jsStep) {
	s.http.pending--
	step.request.busy = false
	piece, isPiece := step.payload.([]byte)
	if s.http.open[step.id] == nil {
		step.request.closeBody()
	} else if step.err != nil || isPiece && len(piece) == 0 {
		s.http.end(step.id, s.Descriptors)
	}
	if step.err != nil {
		s.dispatch("answer", step.id, 1, s.failure(networkError(step.err)))
	} else {
		s.dispatch("answer", step.id, 0, step.payload)
	}
}

func networkError(err error) error {
	code := "ECONNRESET"
	switch {
	case errors.As(err, new(*hostfuncs.Denial)):
		code = "EACCES"
	case errors.As(err, new(*net.DNSError)):
		code = "ENOTFOUND"
	case errors.Is(err, syscall.ECONNREFUSED):
		code = "ECONNREFUSED"
	}
	return &jsError{code, err.Error()}
}

func (q *jsRequest) closeBody() {
	if q.body != nil {
		_ = q.body.Close()
	}
}

// end cancels a request, if it is open.
func (r *jsRequests) end(id int, descriptors *hostfuncs.Descriptors) {
	request := r.open[id]
	if request == nil {
		return
	}
	delete(r.open, id)
	r.held -= request.size
	descriptors.Release()
	if !request.busy {
		request.closeBody()
	}
	request.cancel()
}

// abandon ends every request. The script hears of unfinished steps in its next call.
func (r *jsRequests) abandon(descriptors *hostfuncs.Descriptors) {
	for id := range r.open {
		r.end(id, descriptors)
	}
	r.running.Wait()
}
