package hostfuncs

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/gobwas/ws"
)

// maxWebSocketMessage bounds what the host gathers before it can blank it. A
// screenshot, or the whole state of a large service, is a few MiB.
const maxWebSocketMessage = 16 << 20

// incomingFrames joins a server's fragments, so that no secret is cut in two.
type incomingFrames struct {
	source io.Reader
	// kind is the opcode of the unfinished message, or 0 if there is none.
	kind    ws.OpCode
	message bytes.Buffer
	ready   bytes.Buffer
}

func (f *incomingFrames) read(p []byte, secrets *Secrets) (int, error) {
	for f.ready.Len() == 0 {
		f.ready = bytes.Buffer{} // let go of a large message
		kind, payload, err := f.next()
		if err != nil {
			return 0, err
		}
		var code []byte
		if kind == ws.OpClose && len(payload) >= 2 {
			code, payload = payload[:2:2], payload[2:]
		}
		if err := ws.WriteFrame(&f.ready, ws.NewFrame(kind, true, append(code, secrets.Scrub(string(payload))...))); err != nil {
			return 0, err
		}
	}
	return f.ready.Read(p)
}

// next returns a whole message or a control frame, whichever ends first.
func (f *incomingFrames) next() (ws.OpCode, []byte, error) {
	for {
		state := ws.StateClientSide
		if f.kind != 0 {
			state = state.Set(ws.StateFragmented)
		}
		head, err := ws.ReadHeader(f.source)
		if err != nil {
			return 0, nil, err
		}
		if err := ws.CheckHeader(head, state); err != nil {
			return 0, nil, fmt.Errorf("the server broke the WebSocket protocol: %w", err)
		}
		if head.OpCode.IsControl() {
			payload := make([]byte, head.Length)
			_, err := io.ReadFull(f.source, payload)
			return head.OpCode, payload, err
		}
		if head.Length > int64(maxWebSocketMessage-f.message.Len()) {
			return 0, nil, fmt.Errorf("a WebSocket message is over the limit of %d MiB", maxWebSocketMessage>>20)
		}
		if _, err := io.CopyN(&f.message, f.source, head.Length); err != nil {
			return 0, nil, err
		}
		if f.kind == 0 {
			f.kind = head.OpCode
		}
		if head.Fin {
			kind, payload := f.kind, f.message.Bytes()
			f.kind, f.message = 0, bytes.Buffer{}
			return kind, payload, nil
		}
	}
}

// outgoingFrames follows a guest's frames, however its writes cut them.
type outgoingFrames struct {
	// head is an unfinished header, and left is what remains of a payload.
	head      []byte
	left      int64
	isMessage bool
}

// scan reports whether any of p belongs to a message rather than a control frame.
func (f *outgoingFrames) scan(p []byte) (hasMessage bool, err error) {
	for len(p) > 0 {
		taken := int(min(f.left, int64(len(p))))
		if f.left -= int64(taken); taken == 0 {
			if taken, err = f.scanHead(p); err != nil {
				return false, fmt.Errorf("the plugin broke the WebSocket protocol: %w", err)
			}
		}
		p, hasMessage = p[taken:], hasMessage || f.isMessage
	}
	return hasMessage, nil
}

func (f *outgoingFrames) scanHead(p []byte) (taken int, err error) {
	taken = min(len(p), ws.MaxHeaderSize)
	f.head = append(f.head, p[:taken]...)
	f.isMessage = !ws.OpCode(f.head[0] & 0x0f).IsControl()
	rest := bytes.NewReader(f.head)
	head, err := ws.ReadHeader(rest)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return taken, nil
	}
	if err == nil && !f.isMessage {
		err = ws.CheckHeader(head, ws.StateServerSide)
	}
	f.head, f.left = f.head[:0], head.Length
	return taken - rest.Len(), err
}
