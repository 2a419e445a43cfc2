package console

import (
	"encoding/binary"
	"fmt"
	"net/netip"
	"os"
	"runtime"
	"strconv"
	"strings"
)

// A peer is whose program made a connection.
type peer int

const (
	unknownUser peer = iota
	thisUser
	otherUser
)

// peerOf looks a loopback connection up in Linux's table of sockets. Root counts as
// this user: it can read the credential anyway, and it owns WSL's relay from Windows.
func peerOf(client, server string) peer {
	from, errFrom := netip.ParseAddrPort(client)
	to, errTo := netip.ParseAddrPort(server)
	if runtime.GOOS != "linux" || errFrom != nil || errTo != nil {
		return unknownUser
	}
	for _, name := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		table, _ := os.ReadFile(name) // without it, the owner is unknown
		if uid, found := socketOwner(string(table), from, to); found && (uid == os.Getuid() || uid == 0) {
			return thisUser
		} else if found {
			return otherUser
		}
	}
	return unknownUser
}

// socketOwner finds the open socket from one IPv4 address to another. The table for
// IPv6 has such an address at the end of a mapped one.
func socketOwner(table string, from, to netip.AddrPort) (uid int, found bool) {
	spell := func(a netip.AddrPort) string {
		ip := a.Addr().As16()
		return fmt.Sprintf("%08X:%04X", binary.NativeEndian.Uint32(ip[12:]), a.Port())
	}
	const local, remote, owner, inode = 1, 2, 7, 9
	wantLocal, wantRemote := spell(from), spell(to)
	for line := range strings.Lines(table) {
		if !strings.Contains(line, wantLocal) {
			continue
		}
		// A socket that its program has closed has no inode, and shows root as its owner.
		if f := strings.Fields(line); len(f) > inode && strings.HasSuffix(f[local], wantLocal) && strings.HasSuffix(f[remote], wantRemote) && f[inode] != "0" {
			uid, err := strconv.Atoi(f[owner])
			return uid, err == nil
		}
	}
	return 0, false
}
