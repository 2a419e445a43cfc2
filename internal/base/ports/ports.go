// Package ports says where the console listens, for the console and for the gates
// that keep plugins from it.
package ports

import "net/netip"

// The console takes one of these ports on loopback. A fixed range lets every gate
// refuse it with nothing to look up, whichever process or home it belongs to. The
// range is below those from which systems hand out ports by chance.
const (
	FirstConsole = 29760
	LastConsole  = 29823
)

// IsConsole reports whether a console could be listening on port.
func IsConsole(port uint16) bool { return FirstConsole <= port && port <= LastConsole }

// ReachesConsole reports whether a connection to address could end at a console.
// Systems take an address in 0.0.0.0/8, and ::, to mean this machine.
func ReachesConsole(address netip.AddrPort) bool {
	ip := address.Addr().WithZone("").Unmap()
	return IsConsole(address.Port()) && (ip.IsLoopback() || ip.IsUnspecified() || ip.Is4() && ip.As4()[0] == 0)
}
