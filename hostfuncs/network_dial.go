package hostfuncs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	// dialTimeout is under the default time of a call, so that the error names
	// the silent host rather than the clock.
	dialTimeout = 20 * time.Second
	// nextAddressDelay is RFC 8305's head start of one address over the next.
	nextAddressDelay = 250 * time.Millisecond
)

// dial connects to a host. The private-address rule is applied to the very
// addresses that are dialled, so a name cannot change its meaning in between.
func (n *Network) dial(ctx context.Context, hostPort string, private bool) (net.Conn, error) {
	host, portText, _ := net.SplitHostPort(hostPort)
	port, err := strconv.ParseUint(portText, 10, 16)
	if err != nil {
		return nil, fmt.Errorf("%q is not a port number", portText)
	}
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	addresses, err := literalAddresses(host, private)
	if err == nil && addresses == nil {
		if n.Resolve == nil && n.Dial == nil {
			return n.dialName(ctx, host, portText, private)
		}
		if addresses, err = n.resolve(ctx, host); err == nil {
			addresses, err = permitted(host, addresses, private)
		}
	}
	if err := cmp.Or(err, refuseConsole(uint16(port), addresses...), n.refuse(host, addresses...)); err != nil {
		return nil, err
	}
	return n.dialFirst(ctx, addresses, uint16(port))
}

// dialName leaves resolving and the choice of address to net.Dialer, which shows
// its hook each address before it connects.
func (n *Network) dialName(ctx context.Context, host, port string, private bool) (net.Conn, error) {
	var tried atomic.Bool
	dialer := net.Dialer{Control: func(_, address string, _ syscall.RawConn) error {
		target, _ := netip.ParseAddrPort(address) // the zero address is not public
		_, err := permitted(host, []netip.Addr{target.Addr()}, private)
		err = cmp.Or(refuseConsole(target.Port(), target.Addr()), n.refuse(host, target.Addr()), err)
		tried.CompareAndSwap(false, err == nil)
		return err
	}}
	conn, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(host, port))
	if errors.As(err, new(*privateAddressError)) && tried.Load() {
		return nil, fmt.Errorf("no public address of %s answers", host)
	}
	return conn, withoutResolver(err, host)
}

func (n *Network) resolve(ctx context.Context, host string) ([]netip.Addr, error) {
	if n.Resolve != nil {
		return n.Resolve(ctx, host)
	}
	return net.DefaultResolver.LookupNetIP(ctx, "ip", host)
}

// dialFirst returns the first connection to any of the addresses, which
// net.Dialer cannot take as a list. Ending ctx ends the other attempts.
func (n *Network) dialFirst(ctx context.Context, addresses []netip.Addr, port uint16) (conn net.Conn, first error) {
	dial := n.Dial
	if dial == nil {
		dial = func(ctx context.Context, to netip.AddrPort) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "tcp", to.String())
		}
	}
	conns, errs := make(chan net.Conn), make(chan error, len(addresses))
	starts := make([]*time.Timer, len(addresses))
	for i, address := range addresses {
		starts[i] = time.AfterFunc(time.Duration(i)*nextAddressDelay, func() {
			conn, err := dial(ctx, netip.AddrPortFrom(address, port))
			if err == nil {
				select {
				case conns <- conn:
				case <-ctx.Done():
					conn.Close()
				}
			}
			errs <- cmp.Or(err, ctx.Err())
		})
		defer starts[i].Stop()
	}
	for range addresses {
		select {
		case conn = <-conns:
			return conn, nil
		case err := <-errs:
			first = cmp.Or(first, err)
			if next := slices.IndexFunc(starts, (*time.Timer).Stop); next >= 0 {
				starts[next].Reset(0) // a failure ends its head start
			}
		}
	}
	return nil, first
}
