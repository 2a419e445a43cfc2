package manifest

import (
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"

	"golang.org/x/net/idna"
)

// anyHost is the pattern that matches every host. Whether a host's address is
// public is for the gate to say, when it dials.
const anyHost = "*"

// NormalHost returns the one spelling of a host name or address that rules are
// matched against: lower-case ASCII with no trailing dot or brackets, and IPv4
// rather than IPv4-mapped IPv6. It refuses addresses in other number bases,
// which resolvers disagree about.
func NormalHost(host string) (string, error) {
	name := strings.TrimSuffix(host, ".")
	if strings.ContainsFunc(name, func(r rune) bool { return r > '~' }) {
		var err error
		if name, err = idna.Lookup.ToASCII(name); err != nil {
			return "", fmt.Errorf("%.80q is not a host name", host)
		}
	}
	if addr, err := netip.ParseAddr(strings.Trim(name, "[]")); err == nil && addr.Zone() == "" {
		return addr.Unmap().String(), nil
	}
	name = strings.ToLower(name)
	labels := strings.Split(name, ".")
	for _, label := range labels {
		if label == "" || len(name) > 253 || strings.ContainsFunc(label, func(r rune) bool { return !isWordRune(r) && r != '-' }) {
			return "", fmt.Errorf("%.80q is not a host name", host)
		}
	}
	last := labels[len(labels)-1]
	if hex, ok := strings.CutPrefix(last, "0x"); strings.Trim(last, "0123456789") == "" || ok && strings.Trim(hex, "0123456789abcdef") == "" {
		return "", fmt.Errorf("%.80q is not an address: write IPv4 as four decimal numbers", host)
	}
	return name, nil
}

// A hostPattern is a normal host, "*." before a normal name, or anyHost.
type hostPattern string

func parseHostPattern(s string) (hostPattern, error) {
	if s == anyHost {
		return anyHost, nil
	}
	parent, wild := strings.CutPrefix(s, "*.")
	if strings.Contains(parent, "*") {
		return "", fmt.Errorf("%.80q: * stands only for whole subdomains, as in *.example.org", s)
	}
	host, err := NormalHost(parent)
	if err != nil || !wild {
		return hostPattern(host), err
	}
	if _, err := netip.ParseAddr(host); err == nil {
		return "", fmt.Errorf("%.80q: an address has no subdomains", s)
	}
	return hostPattern("*." + host), nil
}

func (p hostPattern) wild() bool { return strings.HasPrefix(string(p), "*") }

// covers reports whether p matches a host, or every host of another pattern.
func (p hostPattern) covers(host string) bool {
	if suffix, wild := strings.CutPrefix(string(p), "*"); wild {
		return strings.HasSuffix(host, suffix)
	}
	return string(p) == host
}

func parsePort(s string) (int, error) {
	port, err := strconv.ParseUint(s, 10, 16)
	if err != nil || port == 0 {
		return 0, fmt.Errorf("%.20q is not a port: use 1 to 65535", s)
	}
	return int(port), nil
}

// A TCPRule allows connections to HOST:PORT.
type TCPRule struct {
	host hostPattern
	port int
}

// ParseTCPRule reads HOST:PORT. The host may be a pattern, as in an HTTP rule.
func ParseTCPRule(s string) (TCPRule, error) {
	s = strings.TrimSpace(s)
	// A template such as {host}:{port} leaves an IPv6 address without brackets.
	i := strings.LastIndexByte(s, ':')
	if i < 0 || strings.Contains(s, "/") {
		return TCPRule{}, fmt.Errorf("TCP rule %.80q: write HOST:PORT, as in db.example.com:5432", s)
	}
	var r TCPRule
	var err error
	if r.host, err = parseHostPattern(s[:i]); err == nil {
		r.port, err = parsePort(s[i+1:])
	}
	if err != nil {
		return TCPRule{}, fmt.Errorf("TCP rule %.80q: %w", s, err)
	}
	return r, nil
}

// AnyTCP is what a manifest that mcprun writes for someone else's server declares,
// so that the user may grant any one host and port. It is itself no grant.
const AnyTCP = "*:*"

// parseDeclaredTCP is ParseTCPRule for m's own rules.
func (m *Manifest) parseDeclaredTCP(s string) (TCPRule, error) {
	if s == AnyTCP && !m.AsksByName() {
		return TCPRule{host: "*"}, nil
	}
	return ParseTCPRule(s)
}

func (r TCPRule) String() string { return net.JoinHostPort(string(r.host), strconv.Itoa(r.port)) }

// Host returns the rule's host, "*.parent" or "*".
func (r TCPRule) Host() string { return string(r.host) }

func (r TCPRule) covers(host string, port int) bool {
	return (r.port == port || r.port == 0) && r.host.covers(host)
}
