package gatenet

import (
	"context"
	"io"
	"net"
	"net/http"
	"strconv"

	"github.com/mcprun/mcprun/hostfuncs"
)

// A TCP connection or a WebSocket outlasts the call that opened it. What is sent
// on one between calls, in either direction, waits for the next call.

// tunnel joins a connection to one through the TCP gate.
func (n *Net) tunnel(conn net.Conn, host string, port int) {
	call, _ := n.current()
	if call == nil {
		return
	}
	address := net.JoinHostPort(host, strconv.Itoa(port))
	id, err := n.tcp.Dial(call, address)
	if err != nil {
		unreached(call, address, err)
		return
	}
	defer n.tcp.CloseConn(id)
	remote, err := n.tcp.Conn(call, id)
	if err != nil {
		return
	}
	to := func(w io.Writer) func(context.Context, []byte) error {
		return func(call context.Context, p []byte) error {
			if _, err := n.tcp.Conn(call, id); err != nil { // which records the use
				return err
			}
			_, err := w.Write(p)
			return err
		}
	}
	go func() {
		n.pump(conn, to(remote))
		if half, ok := remote.(interface{ CloseWrite() error }); !ok || half.CloseWrite() != nil {
			n.tcp.CloseConn(id)
		}
	}()
	n.pump(remote, to(conn))
}

// relaySocket finishes a WebSocket's handshake with the program, and carries its frames.
func (n *Net) relaySocket(w http.ResponseWriter, socket *hostfuncs.WebSocket) {
	defer socket.Close()
	defer context.AfterFunc(n.life, func() { _ = socket.Close() })()
	w.WriteHeader(http.StatusSwitchingProtocols)
	conn, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer conn.Close()
	go func() {
		defer socket.Close()
		n.pump(buffered, socket.Send)
	}()
	n.pump(socket, func(call context.Context, p []byte) error {
		socket.Touch(call)
		_, err := conn.Write(p)
		return err
	})
}

// pump hands each piece that it reads to send, during a call, until either fails.
func (n *Net) pump(from io.Reader, send func(context.Context, []byte) error) {
	for buffer := make([]byte, 32<<10); ; {
		size, err := from.Read(buffer)
		if size > 0 {
			if call := n.awaitCall(); call == nil || send(call, buffer[:size]) != nil {
				return
			}
		}
		if err != nil {
			return
		}
	}
}
