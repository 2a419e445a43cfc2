package gatenet

import (
	"context"
	"errors"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"

	"github.com/mcprun/mcprun/hostfuncs"
)

// maxHeader is the gate's own limit.
const maxHeader = 256 << 10

// serveHTTP passes a connection's requests through the gate, until it closes.
func (n *Net) serveHTTP(conn net.Conn, scheme string, port int) {
	only := &oneConn{conn: make(chan net.Conn, 1), address: conn.LocalAddr(), done: make(chan struct{})}
	only.conn <- conn
	server := &http.Server{MaxHeaderBytes: maxHeader, ErrorLog: log.New(io.Discard, "", 0), DisableGeneralOptionsHandler: true}
	server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// The gate judges the address that it will send to, so it does not matter who chose its parts.
		target := &url.URL{Scheme: scheme, Host: (&url.URL{Host: r.Host}).Hostname(), Path: r.URL.Path, RawPath: r.URL.RawPath, RawQuery: r.URL.RawQuery}
		if hostPort := net.JoinHostPort(target.Host, strconv.Itoa(port)); portOf(&url.URL{Scheme: scheme}) == port {
			target.Host = hostPort[:strings.LastIndexByte(hostPort, ':')]
		} else {
			target.Host = hostPort
		}
		if upgraded := n.forward(w, r, target); upgraded {
			_ = only.Close()
		}
	})
	server.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateClosed {
			_ = only.Close()
		}
	}
	_ = server.Serve(only)
}

func (n *Net) forward(w http.ResponseWriter, r *http.Request, target *url.URL) (upgraded bool) {
	call, _ := n.current()
	if call == nil {
		http.Error(w, "mcprun: a plugin reaches nothing between calls", http.StatusServiceUnavailable)
		return false
	}
	ctx, cancel := context.WithCancel(call)
	defer cancel()
	defer context.AfterFunc(r.Context(), cancel)()
	out := (&http.Request{Method: r.Method, URL: target, Header: r.Header, Body: r.Body, ContentLength: r.ContentLength}).WithContext(ctx)
	var response *http.Response
	var socket *hostfuncs.WebSocket
	var err error
	if strings.EqualFold(r.Header.Get("Upgrade"), "websocket") {
		response, socket, err = n.box.HTTP.Upgrade(out)
	} else {
		_ = http.NewResponseController(w).EnableFullDuplex() // HTTP/1 has it
		response, err = n.box.HTTP.RoundTrip(out)
	}
	if _, denied := errors.AsType[*hostfuncs.Denial](err); denied {
		http.Error(w, "mcprun: the plugin "+err.Error(), http.StatusForbidden)
		return false
	} else if err != nil {
		unreached(ctx, target.Scheme+"://"+target.Host, err)
		http.Error(w, "mcprun: "+err.Error(), http.StatusBadGateway)
		return false
	}
	defer response.Body.Close()
	maps.Copy(w.Header(), response.Header)
	if socket != nil {
		n.relaySocket(w, socket)
		return true
	}
	for _, name := range []string{"Connection", "Keep-Alive", "Upgrade", "Alt-Svc"} { // which describe another connection
		w.Header().Del(name)
	}
	w.Header()["Content-Type"] = response.Header["Content-Type"] // if there is none, Go must not guess one
	w.WriteHeader(response.StatusCode)
	if _, err := io.Copy(flushing{w}, response.Body); err != nil {
		panic(http.ErrAbortHandler) // so that the program does not take a part for the whole
	}
	return false
}

type flushing struct{ w http.ResponseWriter }

func (f flushing) Write(p []byte) (int, error) {
	n, err := f.w.Write(p)
	return n, errors.Join(err, http.NewResponseController(f.w).Flush())
}

// A oneConn is a listener that has one connection to give.
type oneConn struct {
	conn    chan net.Conn
	address net.Addr
	done    chan struct{}
	closing sync.Once
}

func (l *oneConn) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conn:
		return conn, nil
	case <-l.done:
		return nil, net.ErrClosed
	}
}

func (l *oneConn) Addr() net.Addr { return l.address }

func (l *oneConn) Close() error {
	l.closing.Do(func() { close(l.done) })
	return nil
}
