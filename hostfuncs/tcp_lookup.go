package hostfuncs

import (
	"context"
	"errors"
	"net"
	"net/netip"

	"github.com/mcprun/mcprun/manifest"
)

// Lookup returns the addresses at which a host would be dialled. A query tells
// the name to whoever runs its domain, so it is judged as a request would be:
// a granted rule must cover the host, and the flow guard has its say.
func (t *TCP) Lookup(ctx context.Context, host string) ([]netip.Addr, error) {
	call, verdict := CallFrom(ctx), t.access.Host(host)
	origin := "https://" + host
	to := destination{capability: "http", resource: host, declare: origin, grant: origin}
	if !verdict.Allowed {
		return nil, call.Deny(to.refused(verdict))
	}
	host, err := manifest.NormalHost(host)
	if err == nil && verdict.Wildcard {
		err = askFlowGuard(ctx, host)
	}
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	addresses, err := literalAddresses(host, verdict.Private)
	if err == nil && addresses == nil {
		if addresses, err = t.network.resolve(ctx, host); err == nil {
			addresses, err = permitted(host, addresses, verdict.Private)
		}
	}
	if failure, ok := errors.AsType[*net.DNSError](err); ok {
		err = &net.DNSError{Err: failure.Err, Name: host, IsNotFound: failure.IsNotFound} // without the resolver's address
	}
	return addresses, to.dialled(call, host, err)
}
