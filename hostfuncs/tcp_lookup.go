package hostfuncs

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/manifest"
)

// Lookup returns the addresses at which a host would be dialled. A query tells
// the name to whoever runs its domain, so it is judged as a request would be:
// a granted rule must cover the host, and the flow guard has its say.
func (t *TCP) Lookup(ctx context.Context, host string) ([]netip.Addr, error) {
	call, verdict := CallFrom(ctx), t.access.Host(host)
	origin := "https://" + host
	to := destination{capability: "http", resource: host, declare: origin, grant: origin}
	if err := t.network.refuse(host); err != nil {
		return nil, to.dialled(call, "", err)
	} else if !verdict.Allowed {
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
	return addresses, to.dialled(call, host, withoutResolver(err, host))
}

// withoutResolver leaves the resolver's address out of its error.
func withoutResolver(err error, host string) error {
	if failure, ok := errors.AsType[*net.DNSError](err); ok {
		return &net.DNSError{Err: failure.Err, Name: host, IsNotFound: failure.IsNotFound}
	}
	return err
}

// Records returns a name's SRV records if service is set, and else its TXT
// records, by which some databases are found. They could describe a private
// network, so a TCP rule must name the host or its domain: "*" does not do.
func (t *TCP) Records(ctx context.Context, name string, service bool) (servers []*net.SRV, texts []string, err error) {
	call := CallFrom(ctx)
	if name, err = manifest.NormalHost(name); err != nil {
		return nil, nil, err
	}
	if err := t.network.refuse(name); err != nil {
		return nil, nil, destination{resource: name}.dialled(call, "", err)
	}
	names := func(rule manifest.TCPRule) bool {
		domain, isPattern := strings.CutPrefix(rule.Host(), "*")
		return name == domain || isPattern && domain != "" && strings.HasSuffix(name, domain)
	}
	if !slices.ContainsFunc(t.access.TCPRules(), names) {
		domain := regexp.MustCompile(`^(_[^.]*\.)*[^.]*\.`).ReplaceAllString(name, "") // where a cluster's own hosts are
		return nil, nil, call.Deny(&Denial{Action: "look up", Resource: name, Reason: "no TCP grant names its domain, as --tcp '*." + domain + ":PORT' would"})
	}
	if t.access.Host(name).Wildcard {
		if err := askFlowGuard(ctx, name); err != nil {
			return nil, nil, err
		}
	}
	if t.network.Resolve != nil && t.network.records == nil { // the system's resolver is not to be asked
		return nil, nil, &net.DNSError{Err: "no such host", Name: name, IsNotFound: true}
	}
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	call.TouchHost(name)
	if service {
		_, servers, err = t.network.records.LookupSRV(ctx, "", "", name+".")
	} else {
		texts, err = t.network.records.LookupTXT(ctx, name+".")
	}
	return servers, texts, withoutResolver(err, name)
}
