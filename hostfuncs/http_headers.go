package hostfuncs

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"
)

// maxRequestHeader is the most that common servers accept, several times over.
const maxRequestHeader = 256 << 10

// hostsOwn reports whether a request header is for the host to set. These
// frame the message, or would send it somewhere other than the URL that was
// judged. They are dropped, not refused: ordinary HTTP libraries set several.
func hostsOwn(name string) bool {
	name = dashed(name)
	switch name {
	case "host", "connection", "keep-alive", "content-length", "transfer-encoding", "te", "trailer",
		"upgrade", "http2-settings", "expect", "via", "forwarded", "x-host", "x-original-url", "x-rewrite-url",
		"accept-encoding": // a response that the gate cannot expand, it can neither measure nor blank
		return true
	}
	return strings.HasPrefix(name, "proxy-") || strings.HasPrefix(name, "x-forwarded-")
}

// dashed spells a header name as CGI-style servers see it, to whom "_" is "-".
func dashed(name string) string { return strings.ReplaceAll(strings.ToLower(name), "_", "-") }

// withDeclared adds the manifest's headers that a request lacks. One whose
// variable is not set is an error, since it may be a restriction.
func (h *HTTP) withDeclared(header http.Header) (http.Header, error) {
	declared := h.access.Manifest().Headers
	if len(declared) == 0 {
		return header, nil
	}
	all := http.Header{}
	for name, value := range declared {
		var swaps []string
		for _, variable := range h.access.Manifest().Capabilities.Env {
			mark, held := "${"+variable+"}", os.Getenv(variable)
			if strings.Contains(value, mark) && (held == "" || !slices.Contains(h.access.Env(), variable)) {
				return nil, fmt.Errorf("the header %s needs the variable %s, which is not set where mcprun runs", name, variable)
			}
			swaps = append(swaps, mark, held)
		}
		all.Set(name, strings.NewReplacer(swaps...).Replace(value))
	}
	maps.Copy(all, header)
	return all, nil
}

// guestHeader returns a copy of what a guest may send of its header.
func guestHeader(header http.Header) (http.Header, error) {
	kept, size := make(http.Header, len(header)+2), 0
	for name, values := range header {
		if !httpguts.ValidHeaderFieldName(name) {
			return nil, fmt.Errorf("%.60q is not a header name", name)
		}
		if hostsOwn(name) {
			continue
		}
		for _, value := range values {
			if size += len(name) + len(value); size > maxRequestHeader {
				return nil, fmt.Errorf("the request's headers are over the limit of %d KiB", maxRequestHeader>>10)
			}
			kept.Add(name, value)
		}
	}
	if kept.Get("User-Agent") == "" {
		kept.Set("User-Agent", "mcprun")
	}
	return kept, nil
}

// claimedMethods returns each method that a server may take a request for:
// many frameworks let a header override the real one, which comes last.
func claimedMethods(method string, header http.Header) []string {
	var methods []string
	for name, values := range header {
		switch dashed(name) {
		case "x-http-method-override", "x-http-method", "x-method-override":
			for _, value := range values {
				methods = append(methods, strings.ToUpper(strings.TrimSpace(value)))
			}
		}
	}
	return append(methods, method)
}
