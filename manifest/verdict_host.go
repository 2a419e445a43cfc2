package manifest

// Host decides whether a name may be looked up: it may if some request or
// connection to that host would be allowed.
func (a *Access) Host(host string) Verdict {
	host, err := NormalHost(host)
	if err != nil {
		return Verdict{Refusal: BadAddress}
	}
	http := a.http.judge(func(r HTTPRule) bool { return r.scheme == "" || r.host.covers(host) })
	tcp := a.tcp.judge(func(r TCPRule) bool { return r.host.covers(host) })
	switch {
	case http.Allowed && tcp.Allowed:
		return Verdict{Allowed: true, Private: http.Private || tcp.Private, Wildcard: http.Wildcard && tcp.Wildcard}
	case tcp.Allowed:
		return tcp
	}
	return http
}
