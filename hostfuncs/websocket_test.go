package hostfuncs

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/gobwas/ws"
	"pgregory.net/rapid"

	"github.com/mcprun/mcprun/manifest"
)

func upgrade(t *testing.T, gate *HTTP, call *Call, address string) (*WebSocket, error) {
	req, _ := http.NewRequestWithContext(WithCall(t.Context(), call), http.MethodGet, address, nil)
	req.Header.Set("Sec-WebSocket-Key", "c2l4dGVlbiBvZiB0aGVtIQ==")
	req.Header.Set("Sec-WebSocket-Version", "13")
	req.Header.Set("Sec-WebSocket-Extensions", "permessage-deflate")
	resp, socket, err := gate.Upgrade(req)
	if socket != nil {
		t.Cleanup(func() { socket.Close() })
	}
	if err == nil {
		resp.Body.Close()
	}
	return socket, err
}

// echoFrames greets with the extensions that were offered, and sends each frame back.
func echoFrames(w http.ResponseWriter, r *http.Request) {
	conn, _, _, err := ws.UpgradeHTTP(r, w)
	if err != nil {
		return
	}
	defer conn.Close()
	for frame := ws.NewTextFrame([]byte("hello" + r.Header.Get("Sec-WebSocket-Extensions"))); err == nil && ws.WriteFrame(conn, frame) == nil; {
		frame, err = readFrame(conn)
		frame = ws.UnmaskFrame(frame)
	}
}

var readFrame = ws.ReadFrame //nolint:staticcheck // it has no limit, and these frames are the test's own

func clientFrame(kind ws.OpCode, payload string) []byte {
	return ws.MustCompileFrame(ws.MaskFrame(ws.NewFrame(kind, true, []byte(payload))))
}

func nextFrame(socket *WebSocket) exchange {
	frame, err := readFrame(socket)
	return exchange{body: string(frame.Payload), err: err}
}

func TestAWebSocketsMessagesAreJudgedAsPosts(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(echoFrames))
	server.EnableHTTP2, server.Config.Protocols = true, new(http.Protocols)
	server.Config.Protocols.SetHTTP1(true)
	server.Config.Protocols.SetHTTP2(true)
	server.StartTLS()
	defer server.Close()
	n := newInternet(t, server)
	n.CAFile = authorityFile(t, authorityOf(server))
	reading, writing := WithCall(t.Context(), &Call{Risk: manifest.RiskRead}), WithCall(t.Context(), writingCall())

	_, err := upgrade(t, anySite(t, n, "https://example.com/feed"), writingCall(), "https://example.com/other")
	exchange{err: err}.mustBeDenied(t, "GET https://example.com/other")
	if _, dialled := n.seen(); len(dialled) > 0 {
		t.Fatalf("it dialled %v", dialled)
	}
	for rule, want := range map[string]string{"https://example.com": "read-only", "GET https://example.com": "POST https://example.com/feed"} {
		socket, err := upgrade(t, anySite(t, n, rule), nil, "https://example.com/feed")
		exchange{err: err}.mustBe(t, "")
		nextFrame(socket).mustBe(t, "hello")
		exchange{err: socket.Send(reading, clientFrame(ws.OpPing, "there?"))}.mustBe(t, "")
		nextFrame(socket).mustBe(t, "there?")
		if want == "read-only" {
			exchange{err: socket.Send(writing, clientFrame(ws.OpText, "allowed"))}.mustBe(t, "")
			nextFrame(socket).mustBe(t, "allowed")
		}
		exchange{err: socket.Send(reading, slices.Concat(clientFrame(ws.OpPing, ""), clientFrame(ws.OpText, "no")))}.mustBeDenied(t, want)
		if nextFrame(socket).err == nil {
			t.Error("the connection outlived a refusal")
		}
	}
}

func TestOnlyAWebSocketServerGetsFrames(t *testing.T) {
	n := newInternet(t, serveHTTP(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/switch" {
			w.Header().Set("Connection", "Upgrade")
			w.Header().Set("Upgrade", "websocket")
			w.WriteHeader(http.StatusSwitchingProtocols)
		}
	}))
	_, err := upgrade(t, anySite(t, n), writingCall(), "http://example.com/switch")
	exchange{err: err}.mustFail(t, "did not accept the WebSocket's key")
	if socket, err := upgrade(t, anySite(t, n), writingCall(), "http://example.com/page"); socket != nil || err != nil {
		t.Errorf("a page gave %v, %v", socket, err)
	}
}

// cut splits data at random places.
func cut(t *rapid.T, data []byte) (pieces [][]byte) {
	for len(data) > 0 {
		n := rapid.IntRange(1, len(data)).Draw(t, "length")
		pieces, data = append(pieces, data[:n]), data[n:]
	}
	return pieces
}

func TestASecretIsBlankedHoweverAMessageIsCut(t *testing.T) {
	rig := newSecretRig(t, asBearer, noGrant, answerOK)
	request(rig.HTTP, writingCall(), "GET http://api.example/v1").mustBe(t, "ok") // the gate now knows the value
	rapid.Check(t, func(t *rapid.T) {
		before := strings.Repeat("x", rapid.SampledFrom([]int{0, 110, 70000}).Draw(t, "before"))
		var wire bytes.Buffer
		pieces, kind := cut(t, []byte(before+testToken+"!")), ws.OpText
		for i, piece := range pieces {
			_ = ws.WriteFrame(&wire, ws.NewPingFrame(nil))
			_ = ws.WriteFrame(&wire, ws.NewFrame(kind, i == len(pieces)-1, piece))
			kind = ws.OpContinuation
		}
		socket := &WebSocket{gate: rig.HTTP, in: incomingFrames{source: &wire}}
		for range pieces {
			nextFrame(socket)
		}
		got := nextFrame(socket)
		if got.err != nil || strings.Contains(got.body, testToken) || !strings.HasPrefix(got.body, before) || !strings.HasSuffix(got.body, "!") {
			t.Fatalf("got %.60q, %v", strings.TrimPrefix(got.body, before), got.err)
		}
	})
}

func TestEveryByteOfAMessageIsSeenHoweverWritesCutIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var wire []byte
		var ofMessage []bool
		for _, length := range rapid.SliceOfN(rapid.SampledFrom([]int{-1, -125, 0, 1, 126, 65536}), 1, 5).Draw(t, "frames") {
			kind := ws.OpBinary
			if length < 0 {
				kind, length = ws.OpPong, -length
			}
			frame := clientFrame(kind, strings.Repeat("\x89", length))
			wire, ofMessage = append(wire, frame...), append(ofMessage, slices.Repeat([]bool{kind == ws.OpBinary}, len(frame))...)
		}
		var frames outgoingFrames
		for _, piece := range cut(t, wire) {
			if got, err := frames.scan(piece); err != nil || got != slices.Contains(ofMessage[:len(piece)], true) {
				t.Fatalf("with %d bytes to go: %v, %v", len(ofMessage), got, err)
			}
			ofMessage = ofMessage[len(piece):]
		}
	})
}

func FuzzWebSocketFrames(f *testing.F) {
	f.Add(clientFrame(ws.OpText, "hello"), uint8(1))
	f.Add([]byte("\x01\x01a\x89\x00\x80\x01b\x88\x02\x03\xe8"), uint8(3))
	f.Add([]byte("\x82\x7f\x7f\xff\xff\xff\xff\xff\xff\xff"), uint8(0))
	f.Add([]byte("\x89\xfe\x01\x00mask"), uint8(0))
	f.Fuzz(func(t *testing.T, wire []byte, at uint8) {
		passed, _ := io.ReadAll(&WebSocket{gate: new(HTTP), in: incomingFrames{source: bytes.NewReader(wire)}})
		for rest := bytes.NewReader(passed); rest.Len() > 0; {
			if frame, err := readFrame(rest); err != nil || !frame.Header.Fin || frame.Header.Masked {
				t.Fatalf("it passed on %+v, %v", frame.Header, err)
			}
		}

		var whole, parted outgoingFrames
		want, wantErr := whole.scan(wire)
		split := min(int(at), len(wire))
		first, err := parted.scan(wire[:split])
		var second bool
		if err == nil {
			second, err = parted.scan(wire[split:])
		}
		if (err == nil) != (wantErr == nil) || err == nil && want != (first || second) {
			t.Fatalf("whole: %v, %v; in two: %v, %v, %v", want, wantErr, first, second, err)
		}
	})
}
