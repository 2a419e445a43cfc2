package quickjs

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"strconv"
	"time"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
)

// A jsSocket is a connection of the TCP gate, or a WebSocket of the HTTP gate.
// Besides a read, it has at most one step under way.
type jsSocket struct {
	tcp int32
	web *hostfuncs.WebSocket
	// cancel is set from the start of a step until its delivery.
	cancel context.CancelFunc
	// inbox is nil before the first read, and during a TLS handshake.
	inbox             *inbox
	reading, securing bool
}

func errNotConnected() error { return &jsError{"EPIPE", "the connection is closed"} }

// reach starts to dial HOST:PORT, or only to look up a name.
func (s *script) reach(op, name string) (any, error) {
	n, dial := &s.network, op == "dial"
	if n.makeRoom() != nil || len(n.sockets) >= sandbox.MaxDescriptors {
		return nil, errTooMany()
	}
	n.lastID++
	id, socket := n.lastID, new(jsSocket)
	n.sockets[id] = socket
	var conn int32
	s.stepSocket(id, func(ctx context.Context) (_ any, err error) {
		if !dial {
			return s.lookUp(ctx, op, name)
		}
		if conn, err = s.TCP.Dial(ctx, name); err != nil {
			return nil, err
		}
		return s.describeConn(ctx, conn)
	}, func() {
		if socket.tcp = conn; n.sockets[id] == nil {
			s.TCP.CloseConn(conn)
		} else if !dial {
			s.closeSocket(id)
		}
	})
	return strconv.Itoa(id), nil
}

func (s *script) lookUp(ctx context.Context, op, name string) (any, error) {
	if op == "lookup" {
		addresses, err := s.TCP.Lookup(ctx, name)
		return asText(addresses), err
	}
	servers, texts, err := s.TCP.Records(ctx, name, op == "SRV")
	return asText(object{"servers": servers, "texts": texts}), err
}

// openPipe returns the numbers of two sockets that are joined to each other.
func (s *script) openPipe() (any, error) {
	n := &s.network
	if err := n.makeRoom(); err != nil {
		return nil, err
	}
	ends, err := s.TCP.Pipe()
	if err != nil {
		return nil, errTooMany()
	}
	n.sockets[n.lastID+1], n.sockets[n.lastID+2] = &jsSocket{tcp: ends[0]}, &jsSocket{tcp: ends[1]}
	n.lastID += 2
	return asText([]int{n.lastID - 1, n.lastID}), nil
}

// describeConn leaves out the local address, which would tell where the user is.
func (s *script) describeConn(ctx context.Context, id int32) (any, error) {
	conn, err := s.TCP.Conn(ctx, id)
	if err != nil {
		return nil, err
	}
	address, _, _ := net.SplitHostPort(conn.RemoteAddr().String())
	about := object{"address": address}
	if secured, ok := conn.(*tls.Conn); ok {
		state := secured.ConnectionState()
		var chain [][]byte
		for _, certificate := range state.PeerCertificates {
			chain = append(chain, certificate.Raw)
		}
		about["chain"], about["alpn"] = chain, state.NegotiatedProtocol
		about["version"], about["cipher"] = tls.VersionName(state.Version), tls.CipherSuiteName(state.CipherSuite)
	}
	return asText(about), nil
}

// stepSocket runs do beside the script. If it fails, the socket is closed.
func (s *script) stepSocket(id int, do func(context.Context) (any, error), settle func()) {
	socket := s.network.sockets[id]
	ctx, cancel := context.WithCancel(s.Ctx)
	socket.cancel = cancel
	s.network.step(id, func() (any, error) { return do(ctx) }, func(step *jsStep) {
		cancel()
		if socket.cancel = nil; settle != nil {
			settle()
		}
		if step.err != nil {
			s.closeSocket(id)
		}
	})
}

func (s *script) useSocket(op string, p jsNetworkParams, data []byte) error {
	socket := s.network.sockets[p.ID]
	if socket == nil || socket.tcp == 0 && socket.web == nil {
		return errNotConnected()
	}
	if err := s.network.makeRoom(); err != nil {
		return err
	}
	switch {
	case op == "socketRead":
		return s.readSocket(p.ID, socket)
	case socket.cancel != nil:
		return &jsError{"EBUSY", "the connection is busy"}
	case op == "socketSecure":
		return s.secureSocket(p.ID, socket, p.TLS)
	case len(data) > maxPiece:
		return &jsError{"EMSGSIZE", "it wrote too much at once"}
	}
	data = bytes.Clone(data)
	s.stepSocket(p.ID, func(ctx context.Context) (any, error) {
		switch {
		case socket.web != nil && op == "socketEnd":
			return nil, nil // the protocol has no half-close: the server hangs up after the close frame
		case socket.web != nil:
			return nil, socket.web.Send(ctx, data)
		case op == "socketEnd":
			return nil, s.endWriting(ctx, socket.tcp)
		}
		_, err := s.TCP.Write(ctx, socket.tcp, data, 0)
		return nil, err
	}, nil)
	return nil
}

func (s *script) endWriting(ctx context.Context, id int32) error {
	conn, err := s.TCP.Conn(ctx, id)
	if half, ok := conn.(interface{ CloseWrite() error }); ok {
		defer context.AfterFunc(ctx, func() { s.TCP.CloseConn(id) })()
		_ = half.CloseWrite() // if the peer has gone, the read says so
	}
	return err
}

// readSocket asks for the next piece that arrives. An empty one ends the stream.
func (s *script) readSocket(id int, socket *jsSocket) error {
	if socket.reading || socket.securing {
		return &jsError{"EBUSY", "the connection is busy"}
	}
	if socket.inbox == nil {
		var source io.Reader = socket.web
		if socket.web == nil {
			var err error
			if source, err = s.TCP.Conn(s.Ctx, socket.tcp); err != nil {
				return errNotConnected()
			}
		}
		socket.inbox = newInbox(source)
	}
	socket.reading = true
	s.network.listening++
	steps := s.network.steps
	socket.inbox.ask(func(piece []byte, err error) {
		steps <- jsStep{-id, piece, err, func(step *jsStep) {
			socket.reading = false
			if len(piece) > 0 && s.touch(socket) != nil {
				step.payload, step.err = nil, errNotConnected()
			}
		}}
	})
	return nil
}

// touch records that this call got data, which may have come during none.
func (s *script) touch(socket *jsSocket) (err error) {
	if socket.web != nil {
		socket.web.Touch(s.Ctx)
		return nil
	}
	_, err = s.TCP.Conn(s.Ctx, socket.tcp)
	return err
}

// secureSocket starts TLS, at once or after a greeting in the clear. A read
// that is under way fails with the code ECANCELED.
func (s *script) secureSocket(id int, socket *jsSocket, options hostfuncs.TLSOptions) error {
	conn, err := s.TCP.Conn(s.Ctx, socket.tcp)
	if err != nil {
		return errNotConnected()
	}
	var unread int
	if socket.inbox != nil {
		socket.inbox.abandon()                    // before its read fails
		_ = conn.SetReadDeadline(time.Unix(0, 1)) // a closed connection ends the read as well
		unread, socket.inbox = socket.inbox.wait(), nil
	}
	socket.securing = true
	s.stepSocket(id, func(ctx context.Context) (any, error) {
		if unread > 0 { // whoever sits between could have added it
			return nil, errors.New("the server sent more in the clear, when TLS was to begin")
		}
		if err := s.TCP.StartTLS(ctx, socket.tcp, options); err != nil {
			return nil, err
		}
		return s.describeConn(ctx, socket.tcp)
	}, func() { socket.securing = false })
	return nil
}

// closeSocket closes a socket, if it is open.
func (s *script) closeSocket(id int) {
	socket := s.network.sockets[id]
	if socket == nil {
		return
	}
	delete(s.network.sockets, id)
	if socket.cancel != nil {
		socket.cancel()
	}
	if socket.web != nil {
		go socket.web.Close() // TLS may wait to say goodbye
		s.Descriptors.Release()
	}
	if socket.inbox != nil {
		socket.inbox.abandon()
	}
	s.TCP.CloseConn(socket.tcp)
}
