package hostfuncs

import (
	"context"
	"crypto/sha1"
	"encoding/base64"
	"errors"
	"io"
	"net/http"
	"net/url"
)

// A WebSocket is a connection that the HTTP gate upgraded. It carries frames,
// and may outlast its call. One Read, one Send and Close may run at once.
//
// Opening it is judged as a GET, and each message sent as a POST to the same
// address. What arrives is passed on in whole messages, with secrets blanked.
type WebSocket struct {
	gate    *HTTP
	conn    io.ReadWriteCloser
	address *url.URL
	host    string
	// private is set if opening it took a secret.
	private bool
	in      incomingFrames
	out     outgoingFrames
}

// Upgrade sends a WebSocket handshake to an http or https address. The guest
// supplies the Sec-WebSocket headers. If the server declines, there is no
// WebSocket, and the response is like one of RoundTrip's.
func (h *HTTP) Upgrade(req *http.Request) (*http.Response, *WebSocket, error) {
	if req.Method != http.MethodGet || req.ContentLength != 0 {
		return nil, nil, errors.New("a WebSocket's handshake is a GET without a body")
	}
	call := CallFrom(req.Context())
	out, verdict, err := h.admit(req)
	var private bool
	if err == nil {
		private, err = h.secrets.authorize(out)
	}
	if err != nil {
		return nil, nil, err
	}
	out.Header.Set("Connection", "Upgrade")
	out.Header.Set("Upgrade", "websocket")
	out.Header.Del("Sec-WebSocket-Extensions") // a compressed message could not be blanked
	resp, err := h.network.RoundTripper(verdict.Private).RoundTrip(out)
	secrets := h.secrets.blanker()
	if err != nil {
		return nil, nil, secrets.blankError(httpDestination(req.Method, req.URL).dialled(call, out.URL.Host, err))
	}
	if !private {
		h.secrets.watch(out)(resp.StatusCode)
	}
	socket := &WebSocket{gate: h, address: req.URL, host: out.URL.Host, private: private}
	socket.Touch(req.Context())
	if resp.StatusCode != http.StatusSwitchingProtocols {
		socket = nil
	} else if conn, ok := resp.Body.(io.ReadWriteCloser); ok && accepts(resp.Header, out.Header) {
		socket.conn, socket.in.source, resp.Body = conn, conn, http.NoBody
	} else {
		return nil, nil, closeResponse(resp, errors.New("the server switched protocols, but did not accept the WebSocket's key"))
	}
	if resp, err = screenResponse(resp, out.Method, secrets); err != nil {
		return nil, nil, secrets.blankError(err)
	}
	resp.Request = req
	return resp, socket, nil
}

// accepts reports whether the server proved that it speaks WebSocket (RFC 6455,
// 4.2.2). To any other, the guest's frames could be requests that no rule judged.
func accepts(response, request http.Header) bool {
	proof := sha1.Sum([]byte(request.Get("Sec-WebSocket-Key") + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"))
	return response.Get("Sec-WebSocket-Accept") == base64.StdEncoding.EncodeToString(proof[:])
}

// Touch records that the call in ctx used the connection. A driver calls it
// whenever it hands the guest what Read gave.
func (w *WebSocket) Touch(ctx context.Context) {
	call := CallFrom(ctx)
	call.TouchHost(w.host)
	if w.private {
		call.ReadPrivate()
	}
}

// Read reads the server's frames. Each message is one frame.
func (w *WebSocket) Read(p []byte) (int, error) {
	n, err := w.in.read(p, w.gate.secrets)
	return n, w.gate.secrets.blanker().blankError(err)
}

// Send writes the next bytes of the guest's frames, under the authority of the
// call in ctx. A refusal is a *Denial. Any failure closes the connection.
func (w *WebSocket) Send(ctx context.Context, p []byte) error {
	err := w.admit(ctx, p)
	if err == nil {
		w.Touch(ctx)
		defer context.AfterFunc(ctx, func() { w.Close() })()
		_, err = w.conn.Write(p)
	}
	if err != nil {
		w.Close()
	}
	return err
}

func (w *WebSocket) admit(ctx context.Context, p []byte) error {
	hasMessage, err := w.out.scan(p)
	if err != nil {
		return err
	}
	method := http.MethodGet // pings, pongs and the close carry no more than a URL could
	if hasMessage {
		method = http.MethodPost
	}
	_, _, err = w.gate.admit((&http.Request{Method: method, URL: w.address}).WithContext(ctx))
	return err
}

// Close drops the connection.
func (w *WebSocket) Close() error { return w.conn.Close() }
