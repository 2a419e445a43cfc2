package jail

import (
	"encoding/binary"
	"errors"
	"fmt"
	"net/netip"
	"slices"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// A jail's network has one interface, loopback, on which every IPv4 address is
// local. So a connection to anywhere arrives at a listener of the parent's, or
// is refused.

// maxRefused bounds what one look at the refused connections reports.
const maxRefused = 256

// buildNetwork hands the parent a listener for each port, and returns two more sockets for it.
func buildNetwork(ports []int) (resets, dns int, err error) {
	if dns, err = unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0); err != nil {
		return 0, 0, err
	}
	loopback, _ := unix.NewIfreq("lo")
	loopback.SetUint16(unix.IFF_UP)
	err = inTurn(
		func() error { return unix.IoctlIfreq(dns, unix.SIOCSIFFLAGS, loopback) },
		func() error { return addAddress(dns) },
		routeAllToLoopback,
		func() error {
			return unix.Bind(dns, &unix.SockaddrInet4{Addr: netip.MustParseAddr(Resolver).As4(), Port: 53})
		},
	)
	for _, port := range ports {
		if err == nil {
			err = listen(port)
		}
	}
	if err != nil {
		return 0, 0, err
	}
	resets, err = watchResets()
	return resets, dns, err
}

// addAddress gives the jail an address besides 127.0.0.1, without which
// getaddrinfo and browsers may take the machine to be offline.
func addAddress(socket int) error {
	alias, _ := unix.NewIfreq("lo:1")
	_ = alias.SetInet4Addr([]byte{192, 0, 2, 2})
	return unix.IoctlIfreq(socket, unix.SIOCSIFADDR, alias)
}

// routeAllToLoopback does what "ip route add local default dev lo" does.
func routeAllToLoopback() error {
	socket, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_RAW|unix.SOCK_CLOEXEC, unix.NETLINK_ROUTE)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request := struct {
		unix.NlMsghdr
		unix.RtMsg
		unix.RtAttr
		Device uint32
	}{
		unix.NlMsghdr{Type: unix.RTM_NEWROUTE, Flags: unix.NLM_F_REQUEST | unix.NLM_F_CREATE | unix.NLM_F_ACK},
		unix.RtMsg{Family: unix.AF_INET, Table: unix.RT_TABLE_LOCAL, Protocol: unix.RTPROT_BOOT, Scope: unix.RT_SCOPE_HOST, Type: unix.RTN_LOCAL},
		unix.RtAttr{Len: unix.SizeofRtAttr + 4, Type: unix.RTA_OIF}, 1,
	}
	request.NlMsghdr.Len = uint32(binary.Size(request))
	data, _ := binary.Append(nil, binary.NativeEndian, request)
	if _, err := unix.Write(socket, data); err != nil {
		return err
	}
	answer := make([]byte, 256)
	if _, err := unix.Read(socket, answer); err != nil {
		return err
	} else if code := int32(binary.NativeEndian.Uint32(answer[unix.SizeofNlMsghdr:])); code != 0 {
		return unix.Errno(-code)
	}
	return nil
}

func listen(port int) error {
	var address unix.Sockaddr = &unix.SockaddrInet6{Port: port}
	socket, err := unix.Socket(unix.AF_INET6, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if errors.Is(err, unix.EAFNOSUPPORT) {
		address = &unix.SockaddrInet4{Port: port}
		socket, err = unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	}
	if err == nil {
		err = errors.Join(unix.Bind(socket, address), unix.Listen(socket, unix.SOMAXCONN))
	}
	if err != nil {
		return fmt.Errorf("port %d: %w", port, err)
	}
	return say(saysSocket, socket)
}

// watchResets returns a socket that gets a copy of each packet that refuses a connection.
func watchResets() (int, error) {
	const header, flags, sequence, resetAndAck = 20, 13, 4, 0x14
	program, err := assemble([]bpf.Instruction{
		bpf.LoadAbsolute{Off: header + flags, Size: 1},
		bpf.JumpIf{Cond: bpf.JumpEqual, Val: resetAndAck, SkipFalse: 3},
		bpf.LoadAbsolute{Off: header + sequence, Size: 4},
		bpf.JumpIf{Cond: bpf.JumpEqual, Val: 0, SkipFalse: 1},
		bpf.RetConstant{Val: header + 2},
		bpf.RetConstant{Val: 0},
	})
	socket, errSocket := unix.Socket(unix.AF_INET, unix.SOCK_RAW|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, unix.IPPROTO_TCP)
	if err = errors.Join(err, errSocket); err != nil {
		return 0, err
	}
	return socket, unix.SetsockoptSockFprog(socket, unix.SOL_SOCKET, unix.SO_ATTACH_FILTER, program)
}

// Refused returns where the jail has tried to connect since the last time, at ports with no listener.
func (j *Jail) Refused() (addresses []netip.AddrPort) {
	control(j.resets, func(fd int) {
		var packet [22]byte
		for range maxRefused {
			if n, _ := unix.Read(fd, packet[:]); n != len(packet) {
				return
			}
			address := netip.AddrPortFrom(netip.AddrFrom4([4]byte(packet[12:])), binary.BigEndian.Uint16(packet[20:]))
			if !slices.Contains(addresses, address) {
				addresses = append(addresses, address)
			}
		}
	})
	return addresses
}
