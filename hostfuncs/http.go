package hostfuncs

import (
	"cmp"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/mcprun/mcprun/manifest"
)

// HTTP is the gate for one plugin's HTTP requests. It is safe for concurrent use.
//
// It holds a request to the plugin's rules and the call's risk level, and the
// dialled address to the private-address rule. It adds the plugin's secrets and
// blanks them in the response. It does not look at what a request carries.
type HTTP struct {
	access  *manifest.Access
	secrets *Secrets
	network *Network
	covered coveredRedirects
}

// NewHTTP returns a plugin's gate.
func NewHTTP(access *manifest.Access, secrets *Secrets, network *Network) *HTTP {
	return &HTTP{access: access, secrets: secrets, network: cmp.Or(network, &Network{})}
}

// RoundTrip makes one hop, and streams its response. The Call comes from the
// request's context; a request without one is read-only. A refusal is a *Denial.
func (h *HTTP) RoundTrip(req *http.Request) (*http.Response, error) {
	call := CallFrom(req.Context())
	out, verdict, err := h.admit(req)
	var private bool
	if err == nil {
		private, err = h.secrets.authorize(out)
	}
	if err != nil {
		closeBody(req)
		return nil, err
	}
	reportUnswapped := h.secrets.watch(out)
	resp, err := h.network.RoundTripper(verdict.Private).RoundTrip(out)
	secrets := h.secrets.blanker()
	if err != nil {
		return nil, secrets.blankError(httpDestination(req.Method, req.URL).dialled(call, out.URL.Host, err))
	}
	call.TouchHost(out.URL.Host)
	if out.Method == http.MethodPost {
		call.touchPost(httpDestination(out.Method, out.URL).grant)
	}
	if !private || resp.StatusCode >= http.StatusBadRequest { // some servers send their key both ways
		reportUnswapped(resp.StatusCode)
	}
	if private {
		call.ReadPrivate()
	}
	if resp, err = screenResponse(resp, out.Method, secrets); err != nil {
		return nil, secrets.blankError(err)
	}
	resp.Request = req
	if verdict.Wildcard {
		h.covered.add(call, resp)
	}
	return resp, nil
}

// admit judges a request and returns the one to send, which takes nothing from
// the guest's but its method, URL, body and permitted headers.
func (h *HTTP) admit(req *http.Request) (*http.Request, manifest.Verdict, error) {
	ctx, method := req.Context(), cmp.Or(req.Method, http.MethodGet)
	call, risk := CallFrom(ctx), manifest.RiskRead
	if call != nil {
		risk = call.Risk
	}
	var verdict manifest.Verdict
	if req.URL.Scheme != "http" && req.URL.Scheme != "https" {
		return nil, verdict, call.Deny(&Denial{Action: "reach", Resource: httpDestination(method, req.URL).resource, Reason: "only http and https addresses can be requested"})
	}
	header, err := h.withDeclared(req.Header)
	if err == nil {
		header, err = guestHeader(header)
	}
	if err != nil {
		return nil, verdict, err
	}
	if err := h.network.refuse(req.URL.Hostname()); err != nil {
		return nil, verdict, httpDestination(method, req.URL).dialled(call, "", err)
	}
	for _, claimed := range claimedMethods(method, header) {
		if verdict = h.access.HTTP(claimed, req.URL, risk); !verdict.Allowed {
			denial := httpDestination(claimed, req.URL).refused(verdict)
			if claimed == http.MethodPost && risk.ReadOnly() {
				offerReadPost(denial, verdict, req.URL)
			}
			return nil, verdict, call.Deny(denial)
		}
	}
	host, err := manifest.NormalHost(req.URL.Hostname())
	if err != nil {
		return nil, verdict, err
	}
	if verdict.Wildcard && !h.covered.take(call, req.URL) {
		if err := askFlowGuard(ctx, host); err != nil {
			return nil, verdict, err
		}
	}
	target := *req.URL
	target.User, target.Host = nil, strings.TrimSuffix(net.JoinHostPort(host, target.Port()), ":")
	// Go sends a query as it stands, and a space would end the request line early.
	target.RawQuery = strings.ReplaceAll(target.RawQuery, " ", "%20")
	out := &http.Request{Method: method, URL: &target, Header: header, Body: req.Body, GetBody: req.GetBody, ContentLength: req.ContentLength}
	return out.WithContext(ctx), verdict, nil
}

// offerReadPost completes the denial of a read-only tool's POST, which many services take their queries by.
func offerReadPost(d *Denial, v manifest.Verdict, u *url.URL) {
	rule := "READ-POST " + httpDestination(http.MethodPost, u).grant
	switch v.Refusal {
	case manifest.ReadOnlyCall:
		d.Reason += ". If it only reads there, a READ-POST rule says so"
		d.Flag = []string{"--http", rule}
	case manifest.NotGranted:
		d.Reason += ". This tool is read-only, so its POST also needs a READ-POST rule"
		d.Flag = append(d.Flag, "--http", rule)
	case manifest.NotDeclared:
		d.Declare = fmt.Sprintf("http = [%.300q]", rule)
	}
}

// httpDestination leaves out the query and any password, since denials are logged.
func httpDestination(method string, u *url.URL) destination {
	method = cmp.Or(method, http.MethodGet)
	origin := (&url.URL{Scheme: u.Scheme, Host: u.Host}).String()
	return destination{
		capability: "http",
		resource:   fmt.Sprintf("%.20s %s%s", method, origin, u.EscapedPath()),
		declare:    fmt.Sprintf("%.20s %s", method, origin),
		grant:      origin,
	}
}
