package wasip2

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/netip"
	"time"

	"github.com/mcprun/mcprun/hostfuncs"
)

// sendGrace is how long the end of a call waits for what the guest last wrote to a socket.
const sendGrace = 250 * time.Millisecond

// A tcpSocket may stay connected between calls, but sends only during one.
type tcpSocket struct {
	shared
	state  *State
	family variant
	// options holds what the guest has set. The gate's own choices stay in force.
	options map[string]value

	remote  netip.AddrPort
	dialing *task[int32]
	cancel  context.CancelFunc
	// connected is set once the guest has the streams, and failed if it never will.
	connected, failed bool
	in                inflow
	writing           *task[int]
	sendClosed        bool
}

func newSocket(s *State, args []value) value {
	t := &tcpSocket{state: s, family: enum(args[0].(variant).Case), options: map[string]value{}, in: inflow{holding: holding{state: s}}}
	t.shared = shared{1, t.close}
	return ok(t)
}

func (t *tcpSocket) close() {
	if t.in.Drop(); t.dialing == nil {
		return
	}
	if t.cancel(); t.connected && t.writing.ready() {
		delete(t.state.sending, t.dialing.result)
	}
	dialing, writing, gate := t.dialing, t.writing, t.state.TCP
	dialing.then(func() { writing.then(func() { gate.CloseConn(dialing.result) }) })
}

func (t *tcpSocket) ready() bool { return t.dialing.ready() }
func (*tcpSocket) await(w *Wait) { w.Task = true }

func (t *tcpSocket) startConnect(args []value) value {
	to := readSocketAddress(args[1])
	address := to.Addr()
	switch {
	case t.dialing != nil:
		return fail("invalid-state")
	case args[1].(variant).Case != t.family.Case, to.Port() == 0, address.IsUnspecified(), address.IsMulticast(), address.Is4In6():
		return fail("invalid-argument")
	}
	ctx, cancel := context.WithCancel(t.state.Ctx)
	gate, destination := t.state.TCP, t.state.destination(to)
	t.remote, t.cancel = to, cancel
	t.dialing = begin(t.state, func() (int32, error) {
		id, err := gate.Dial(ctx, destination)
		if err != nil && socketCode(err) == "unknown" { // which tells nobody anything
			hostfuncs.CallFrom(ctx).Unreached(destination, err)
		}
		return id, err
	})
	return ok(nil)
}

func (t *tcpSocket) finishConnect(_ []value) value {
	if t.dialing == nil || t.connected || t.failed {
		return fail("not-in-progress")
	} else if !t.ready() {
		return fail("would-block")
	}
	t.cancel()
	t.cancel = func() {} // which lets go of the call
	conn, err := t.conn()
	if t.failed = err != nil; t.failed {
		return fail(socketCode(errors.Join(t.dialing.err, err)))
	}
	t.connected, t.users = true, t.users+2
	t.in.next, t.in.taken = conn.Read, func() { _, _ = t.conn() }
	return ok([]value{t.state.input(&t.in, t), t.state.output(tcpSink{t}, t)})
}

// conn returns the connection, and records that this call used it.
func (t *tcpSocket) conn() (net.Conn, error) { return t.state.TCP.Conn(t.state.Ctx, t.dialing.result) }

type tcpSink struct{ *tcpSocket }

func (t tcpSink) ready() bool { return t.writing.ready() }

func (t tcpSink) failure() error {
	if t.sendClosed {
		return io.EOF
	} else if t.writing != nil {
		return t.writing.err
	}
	return nil
}

func (t tcpSink) write(data []byte) error {
	s, id := t.state, t.dialing.result
	ctx, data := s.Ctx, bytes.Clone(data)
	t.writing = begin(s, func() (int, error) { return s.TCP.Write(ctx, id, data, 0) })
	s.sending[id] = t.writing
	return nil
}

// Flush gives what the guest has written to sockets a moment to be sent. The end
// of a call closes a connection that is in the middle of a write.
func (s *State) Flush() {
	if len(s.sending) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(s.Ctx, sendGrace)
	defer cancel()
	for _, writing := range s.sending {
		select {
		case <-writing.done:
		case <-ctx.Done():
		}
	}
	clear(s.sending)
}

func (t *tcpSocket) shutdown(args []value) value {
	if !t.connected {
		return fail("invalid-state")
	}
	how := args[0].(variant).Case
	if how != "send" {
		t.in.Drop()
	}
	if how != "receive" && !t.sendClosed {
		t.state.poll(tcpSink{t})
		conn, _ := t.conn()
		if half, can := conn.(interface{ CloseWrite() error }); can {
			_ = half.CloseWrite() // if the peer has gone, a read says so
		}
		t.sendClosed = true
	}
	return ok(nil)
}

// startBind allows only what leaves the choice to the system, as connecting does.
func (t *tcpSocket) startBind(args []value) value {
	if at := readSocketAddress(args[1]); !at.Addr().IsUnspecified() || at.Port() != 0 {
		return t.refuseListening(at.String())
	}
	return ok(nil)
}

func (t *tcpSocket) refuseListening(where string) value {
	t.state.deny(&hostfuncs.Denial{Action: "listen on", Resource: where, Reason: "a plugin can only make connections"})
	return fail("access-denied")
}

// localAddress keeps the machine's own address from the guest.
func (t *tcpSocket) localAddress(_ []value) value {
	if t.family.Case == "ipv4" {
		return ok(socketAddress(netip.AddrPortFrom(netip.IPv4Unspecified(), 0)))
	}
	return ok(socketAddress(netip.AddrPortFrom(netip.IPv6Unspecified(), 0)))
}

func tcpFuncs() funcs {
	answer := func(v value) func(*tcpSocket, []value) value { return func(*tcpSocket, []value) value { return v } }
	m := methods[*tcpSocket]{
		"start-connect": (*tcpSocket).startConnect, "finish-connect": (*tcpSocket).finishConnect, "shutdown": (*tcpSocket).shutdown,
		"start-bind": (*tcpSocket).startBind, "finish-bind": answer(ok(nil)), "local-address": (*tcpSocket).localAddress,
		"start-listen":  func(t *tcpSocket, _ []value) value { return t.refuseListening("a port") },
		"finish-listen": answer(fail("not-in-progress")), "accept": answer(fail("invalid-state")),
		"is-listening": answer(false), "set-listen-backlog-size": answer(ok(nil)),
		"address-family": func(t *tcpSocket, _ []value) value { return t.family },
		"subscribe":      func(t *tcpSocket, _ []value) value { return subscription{t} },
		"remote-address": func(t *tcpSocket, _ []value) value {
			if !t.connected {
				return fail("invalid-state")
			}
			return ok(socketAddress(t.remote))
		},
	}
	for name, usual := range map[string]value{
		"keep-alive-enabled": true, "keep-alive-idle-time": uint64(15 * time.Second), "keep-alive-interval": uint64(15 * time.Second),
		"keep-alive-count": uint32(9), "hop-limit": uint8(64), "receive-buffer-size": uint64(networkPiece), "send-buffer-size": uint64(maxPiece),
	} {
		m[name] = func(t *tcpSocket, _ []value) value {
			if chosen, set := t.options[name]; set {
				return ok(chosen)
			}
			return ok(usual)
		}
		m["set-"+name] = func(t *tcpSocket, args []value) value {
			switch args[0].(type) {
			case bool, uint8, uint32, uint64: // and nothing that is large
				t.options[name] = args[0]
				return ok(nil)
			}
			return fail("invalid-argument")
		}
	}
	f := funcs{}
	m.addTo(f, "tcp-socket")
	return f
}
