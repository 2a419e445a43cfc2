package network

import (
	"net/http"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

func TestNoNameForLoopbackGoesToTheProxy(t *testing.T) {
	t.Parallel()
	local, proxy := newSite(t), newSite(t)
	named := strings.Replace(local.URL, "127.0.0.1", "app.localhost", 1)
	h := withGuest(t, "--http", named)
	h.Configure(`http.proxy = "` + proxy.URL + `"`)
	connect(h).MustCall("net_get", arguments{"target": named + "/here"})
	testkit.Contains(t, local.heard.String(), "/here")
	equal(t, proxy.heard.String(), "")
}

func TestConnectAndTraceAreNeverSentInAnyCase(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	s := connect(withGuest(t, "--http", site.URL))
	for _, method := range []string{"TRACE", "trace", "Connect", "CONNECT"} {
		s.MustFail("net_send", arguments{"target": site.URL, "method": method}, "may not reach")
	}
	equal(t, site.heard.String(), "")
	s.MustCall("net_send", arguments{"target": site.URL, "method": http.MethodDelete})
}

func TestARunningServerStopsSendingARemovedOrReplacedSecret(t *testing.T) {
	t.Parallel()
	api := newSite(t)
	h := withGuest(t, "--config", "api="+api.URL)
	setSecret(t, h, "token", token)
	s := connect(h)
	s.MustCall("net_get", arguments{"target": api.URL})
	setSecret(t, h, "token", "its-successor")
	s.MustCall("net_get", arguments{"target": api.URL})
	h.MustRun("secret", "remove", "net", "token")
	s.MustFail("net_get", arguments{"target": api.URL}, "it is not set")
	if heard := api.heard.String(); strings.Count(heard, token) != 1 || strings.Count(heard, "its-successor") != 1 {
		t.Errorf("the server heard:\n%s", heard)
	}
}
