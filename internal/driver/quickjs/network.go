package quickjs

import (
	"cmp"
	"context"
	"crypto/x509"
	"encoding/json"
	"errors"
	"net"
	"sync"
	"syscall"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
)

const (
	// maxPiece is how much of a response or a socket's data moves at a time.
	maxPiece = 256 << 10
	// maxSteps lets each descriptor have a read and a write under way.
	maxSteps = 2 * sandbox.MaxDescriptors
)

// jsNetwork holds a script's requests and sockets, which run beside it. Each
// takes a step only when the script asks, so what the host holds is bounded.
// Requests end with their call. Sockets stay open, but send only during a call.
type jsNetwork struct {
	requests map[int]*jsRequest
	sockets  map[int]*jsSocket
	lastID   int
	// held counts the bytes of request bodies.
	held int

	// steps carries finished steps. Of those not yet delivered, listening counts
	// the reads of sockets, which may never finish, and pending the rest.
	steps              chan jsStep
	pending, listening int
	running            sync.WaitGroup
}

// A jsStep is the outcome of a step, for the platform's function "answer".
type jsStep struct {
	// id is the request's or socket's number, negated for a socket's read.
	id      int
	payload any
	err     error
	// settle runs in the script's goroutine, before the script hears of the step.
	settle func(*jsStep)
}

type jsNetworkParams struct {
	ID   int
	Name string
	TLS  hostfuncs.TLSOptions
}

// operateNetwork runs an operation on a request or a socket, if op is one.
func (s *script) operateNetwork(op jsOperation, data []byte) (result any, found bool, err error) {
	switch op.Name {
	case "http", "webSocket":
		result, err = s.beginRequest(op.Params, data, op.Name == "webSocket")
		return result, true, err
	case "httpRead", "httpClose", "lookup", "SRV", "TXT", "dial", "pipe", "socketRead", "socketWrite", "socketEnd", "socketSecure", "socketClose":
	default:
		return nil, false, nil
	}
	var p jsNetworkParams
	if json.Unmarshal(op.Params, &p) != nil {
		return nil, true, &jsError{"EINVAL", "an argument has the wrong type"}
	}
	switch op.Name {
	case "httpRead":
		err = s.readResponse(p.ID)
	case "httpClose":
		s.endRequest(p.ID)
	case "lookup", "SRV", "TXT", "dial":
		result, err = s.reach(op.Name, p.Name)
	case "pipe":
		result, err = s.openPipe()
	case "socketClose":
		s.closeSocket(p.ID)
	default:
		err = s.useSocket(op.Name, p, data)
	}
	return result, true, err
}

func errTooMany() error {
	return &jsError{"EMFILE", "it has too many files, requests and connections open: close some first"}
}

// errCutOff tells the platform, by its code, to drop the requests that were still waiting their turn.
func errCutOff() error {
	return &jsError{"ECONNABORTED", "it was cut off, because its call ended first"}
}

// makeRoom ensures that one more step can finish without waiting for the script.
func (n *jsNetwork) makeRoom() error {
	if n.steps == nil {
		n.requests, n.sockets, n.steps = map[int]*jsRequest{}, map[int]*jsSocket{}, make(chan jsStep, maxSteps)
	}
	if n.pending+n.listening >= maxSteps {
		return errTooMany()
	}
	return nil
}

func (n *jsNetwork) step(id int, do func() (any, error), settle func(*jsStep)) {
	n.pending++
	n.running.Go(func() {
		payload, err := do()
		n.steps <- jsStep{id, payload, err, settle}
	})
}

// awaited reports whether a step may yet finish.
func (n *jsNetwork) awaited() bool { return n.pending+n.listening > 0 }

// deliver hands a finished step to the script.
func (s *script) deliver(step jsStep) {
	s.settleStep(&step)
	if step.err != nil {
		s.dispatch("answer", step.id, 1, s.failure(networkError(step.err)))
	} else {
		s.dispatch("answer", step.id, 0, step.payload)
	}
}

func (s *script) settleStep(step *jsStep) {
	if step.id < 0 {
		s.network.listening--
	} else {
		s.network.pending--
	}
	step.settle(step)
}

// catchUp delivers what happened while the script stood still, so that a pool
// knows of a dropped connection before a call asks it for one.
func (s *script) catchUp(ctx context.Context) {
	// A peer that never pauses must not keep the call from starting.
	for left := 4 * maxSteps; left > 0 && len(s.network.steps) > 0 && ctx.Err() == nil; left-- {
		s.deliver(<-s.network.steps)
	}
}

// abandonSteps ends every request, and each dial or write that is under way.
// The script hears of them in its next call.
func (s *script) abandonSteps() {
	for id := range s.network.requests {
		s.endRequest(id)
	}
	for _, socket := range s.network.sockets {
		if socket.cancel != nil {
			socket.cancel()
		}
	}
	s.network.running.Wait()
}

// closeNetwork releases all that the script has open.
func (s *script) closeNetwork() {
	s.abandonSteps()
	for id := range s.network.sockets {
		s.closeSocket(id)
	}
	for len(s.network.steps) > 0 {
		step := <-s.network.steps
		s.settleStep(&step)
	}
}

// networkError gives a failure the code that Node would.
func networkError(err error) error {
	invalid, _ := errors.AsType[x509.CertificateInvalidError](err)
	code := "ECONNRESET"
	switch {
	case errors.As(err, new(*jsError)):
		return err
	case errors.As(err, new(*hostfuncs.Denial)):
		code = "EACCES"
	case errors.As(err, new(*net.DNSError)):
		code = "ENOTFOUND"
	case errors.Is(err, context.DeadlineExceeded):
		code = "ETIMEDOUT"
	case errors.Is(err, context.Canceled):
		return errCutOff()
	case errors.As(err, new(x509.HostnameError)):
		code = "ERR_TLS_CERT_ALTNAME_INVALID"
	case errors.As(err, new(x509.UnknownAuthorityError)):
		code = "UNABLE_TO_VERIFY_LEAF_SIGNATURE"
	case invalid.Reason == x509.Expired:
		code = "CERT_HAS_EXPIRED"
	}
	errno, _ := errors.AsType[syscall.Errno](err)
	return &jsError{cmp.Or(socketErrors[errno], code), err.Error()}
}

var socketErrors = map[syscall.Errno]string{
	syscall.ECONNREFUSED: "ECONNREFUSED", syscall.EPIPE: "EPIPE", syscall.ETIMEDOUT: "ETIMEDOUT",
	syscall.EHOSTUNREACH: "EHOSTUNREACH", syscall.ENETUNREACH: "ENETUNREACH",
	10061: "ECONNREFUSED", // as Windows numbers it
}
