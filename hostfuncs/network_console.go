package hostfuncs

import (
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strconv"

	"github.com/mcprun/mcprun/internal/base/ports"
)

// A consoleError says that an address is one of the console's. The console changes
// grants, so no grant leads to it.
type consoleError struct{}

func (consoleError) Error() string {
	return fmt.Sprintf("ports %d to %d of this machine are kept for mcprun's console, and no grant opens them", ports.FirstConsole, ports.LastConsole)
}

// refuseConsole returns an error if any of the addresses could be a console at port.
func refuseConsole(port uint16, addresses ...netip.Addr) error {
	if slices.ContainsFunc(addresses, func(a netip.Addr) bool { return ports.ReachesConsole(netip.AddrPortFrom(a, port)) }) {
		return consoleError{}
	}
	return nil
}

// hasConsolePort reports whether a URL names a port that a console could have.
func hasConsolePort(target *url.URL) bool {
	port, _ := strconv.ParseUint(target.Port(), 10, 16)
	return ports.IsConsole(uint16(port))
}

// refuseConsoleURL is refuseConsole for a host that needs no resolver. It comes before
// the private-address rule, which would offer a grant that cannot help.
func refuseConsoleURL(target *url.URL) error {
	if !hasConsolePort(target) {
		return nil
	}
	literal, _ := literalAddresses(target.Hostname(), true) // the caller meets the same error
	return refuseConsole(ports.FirstConsole, literal...)
}
