package wasip2

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"syscall"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/engine/component"
)

const (
	// maxName is the longest name that DNS has.
	maxName = 254
	// maxNamed is how many addresses an instance remembers the names of, and maxNames how many of each.
	maxNamed, maxNames = 1024, 8
)

// network is the guest's one handle to it. The gate holds the authority.
type network struct{}

// A lookup is the addresses of one name.
type lookup struct {
	state *State
	name  string // or "" for one that was an address already
	*task[[]netip.Addr]
}

func resolve(s *State, args []value) value {
	name := args[1].(string)
	if address, err := netip.ParseAddr(name); err == nil {
		known := &task[[]netip.Addr]{done: make(chan struct{}), result: []netip.Addr{address.Unmap().WithZone("")}}
		close(known.done)
		return ok(&lookup{s, "", known})
	} else if name == "" || len(name) > maxName {
		return fail("invalid-argument")
	}
	if !s.Sandbox.Access.Host(name).Allowed { // the gate's own refusal would suggest an HTTP rule
		d := &hostfuncs.Denial{Action: "look up", Resource: name, Reason: "it is not granted", Flag: []string{"--tcp", name + ":PORT"}}
		if len(s.Sandbox.Manifest.Capabilities.TCP) == 0 {
			d.Reason, d.Flag, d.Declare = "its manifest does not declare that address", nil, fmt.Sprintf("tcp = [%q]", name+":PORT")
		}
		s.deny(d)
		return fail("access-denied")
	} else if !s.Descriptors.Take() {
		return fail("temporary-resolver-failure")
	}
	ctx := s.Ctx
	asking := begin(s, func() ([]netip.Addr, error) { return s.TCP.Lookup(ctx, name) })
	asking.then(s.Descriptors.Release)
	return ok(&lookup{s, name, asking})
}

func (l *lookup) next(_ []value) value {
	switch {
	case !l.ready():
		return fail("would-block")
	case errors.As(l.err, new(*hostfuncs.Denial)):
		return fail("access-denied")
	case l.err != nil:
		return fail("name-unresolvable")
	case len(l.result) == 0:
		return ok(component.None())
	}
	address := l.result[0]
	if l.result = l.result[1:]; l.name != "" {
		l.state.remember(address, l.name)
	}
	return ok(component.Some(ipAddress(address)))
}

func (s *State) remember(address netip.Addr, name string) {
	if s.named == nil || len(s.named) >= maxNamed {
		s.named = map[netip.Addr][]string{}
	}
	others := slices.DeleteFunc(s.named[address], func(other string) bool { return other == name })
	s.named[address] = append([]string{name}, others[:min(len(others), maxNames-1)]...)
}

// destination returns what the gate is to judge and dial. Grants name hosts and
// guests connect to addresses, so an address stands for a name that it was looked up by.
func (s *State) destination(to netip.AddrPort) string {
	hosts := append(slices.Clone(s.named[to.Addr()]), to.Addr().String())
	granted := slices.IndexFunc(hosts, func(host string) bool { return s.Sandbox.Access.TCP(host, int(to.Port())).Allowed })
	return net.JoinHostPort(hosts[max(granted, 0)], strconv.Itoa(int(to.Port())))
}

func ipAddress(address netip.Addr) variant {
	var parts []value
	raw := address.AsSlice()
	if address.Is4() {
		for _, b := range raw {
			parts = append(parts, b)
		}
		return variant{Case: "ipv4", Value: parts}
	}
	for pair := range slices.Chunk(raw, 2) {
		parts = append(parts, binary.BigEndian.Uint16(pair))
	}
	return variant{Case: "ipv6", Value: parts}
}

func socketAddress(at netip.AddrPort) value {
	address := ipAddress(at.Addr())
	if at.Addr().Is4() {
		return variant{Case: "ipv4", Value: []value{at.Port(), address.Value}}
	}
	return variant{Case: "ipv6", Value: []value{at.Port(), uint32(0), address.Value, uint32(0)}}
}

func readSocketAddress(v value) netip.AddrPort {
	var raw []byte
	record := v.(variant).Value.([]value)
	if v.(variant).Case == "ipv4" {
		for _, part := range record[1].([]value) {
			raw = append(raw, part.(uint8))
		}
	} else {
		for _, part := range record[2].([]value) {
			raw = binary.BigEndian.AppendUint16(raw, part.(uint16))
		}
	}
	address, _ := netip.AddrFromSlice(raw) // if it is not valid, neither is its family
	return netip.AddrPortFrom(address, record[0].(uint16))
}

// socketCode returns the error-code of a failure on the network.
func socketCode(err error) string {
	const refusedOnWindows, resetOnWindows = 10061, 10054
	errno, _ := errors.AsType[syscall.Errno](err)
	switch {
	case errors.As(err, new(*hostfuncs.Denial)):
		return "access-denied"
	case errno == syscall.ECONNREFUSED, errno == refusedOnWindows:
		return "connection-refused"
	case errno == syscall.ECONNRESET, errno == syscall.EPIPE, errno == resetOnWindows, errors.Is(err, io.EOF):
		return "connection-reset"
	case errno == syscall.EHOSTUNREACH, errno == syscall.ENETUNREACH:
		return "remote-unreachable"
	case os.IsTimeout(err), errors.Is(err, context.DeadlineExceeded):
		return "timeout"
	case errors.Is(err, context.Canceled), errors.Is(err, net.ErrClosed):
		return "connection-aborted"
	}
	return "unknown"
}

func socketInterfaces() map[string]funcs {
	names := funcs{"resolve-addresses": resolve}
	methods[*lookup]{
		"resolve-next-address": (*lookup).next,
		"subscribe":            func(l *lookup, _ []value) value { return subscription{l} },
	}.addTo(names, "resolve-address-stream")

	udp := funcs{}
	addUnreachable(udp, "udp-socket", "start-bind", "finish-bind", "stream", "local-address", "remote-address", "address-family", "subscribe",
		"unicast-hop-limit", "set-unicast-hop-limit", "receive-buffer-size", "set-receive-buffer-size", "send-buffer-size", "set-send-buffer-size")
	addUnreachable(udp, "incoming-datagram-stream", "receive", "subscribe")
	addUnreachable(udp, "outgoing-datagram-stream", "check-send", "send", "subscribe")

	return map[string]funcs{
		"wasi:sockets/instance-network@0.2": {"instance-network": func(*State, []value) value { return network{} }},
		"wasi:sockets/network@0.2": {"network-error-code": func(_ *State, args []value) value {
			if err := args[0].(ioError).cause; errors.As(err, new(*net.OpError)) {
				return component.Some(enum(socketCode(err)))
			}
			return component.None()
		}},
		"wasi:sockets/ip-name-lookup@0.2":    names,
		"wasi:sockets/tcp@0.2":               tcpFuncs(),
		"wasi:sockets/tcp-create-socket@0.2": {"create-tcp-socket": newSocket},
		"wasi:sockets/udp@0.2":               udp,
		"wasi:sockets/udp-create-socket@0.2": {"create-udp-socket": func(s *State, _ []value) value {
			s.deny(&hostfuncs.Denial{Action: "use", Resource: "UDP", Reason: "a plugin has only HTTP and TCP"})
			return fail("access-denied")
		}},
	}
}
