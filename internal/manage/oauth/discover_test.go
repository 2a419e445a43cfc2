package oauth

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mcprun/mcprun/hostfuncs"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// internet returns a network on which every dial ends at handler. Only the
// name inside.test has a private address.
func internet(t *testing.T, handler http.HandlerFunc, dialledPrivate *atomic.Bool) *hostfuncs.Network {
	for _, name := range []string{"HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy"} {
		t.Setenv(name, "")
	}
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{DNSNames: []string{"wiki.test", "login.test", "inside.test"}, NotAfter: time.Now().Add(time.Hour)}
	der := must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))
	server := httptest.NewUnstartedServer(handler)
	server.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: key}}}
	server.StartTLS()
	t.Cleanup(server.Close)
	authority := filepath.Join(t.TempDir(), "ca.pem")
	must(0, os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), 0o600))
	return &hostfuncs.Network{
		CAFile: authority,
		Resolve: func(_ context.Context, host string) ([]netip.Addr, error) {
			return []netip.Addr{netip.MustParseAddr(map[bool]string{true: "10.0.0.7", false: "203.0.113.7"}[host == "inside.test"])}, nil
		},
		Dial: func(_ context.Context, address netip.AddrPort) (net.Conn, error) {
			if address.Addr().String() != "203.0.113.7" {
				dialledPrivate.Store(true)
			}
			return net.Dial("tcp", server.Listener.Addr().String())
		},
	}
}

func TestMetadataThatLiesIsRefused(t *testing.T) {
	const (
		resource = `{"resource": "https://wiki.test/mcp", "authorization_servers": ["https://login.test"]}`
		server   = `{"issuer": "https://login.test", "authorization_endpoint": "https://login.test/authorize", "token_endpoint": "https://login.test/token",
			"code_challenge_methods_supported": ["S256"]}`
	)
	for _, c := range []struct{ name, old, new, hint, allowed, want string }{
		{name: "honest"},
		{name: "for the whole origin", old: "wiki.test/mcp", new: "WIKI.test:443/"},
		{name: "an issuer with a slash", old: `login.test"`, new: `login.test/"`},
		{name: "a private host that the user allowed", old: "login.test", new: "inside.test", allowed: "inside.test"},
		{name: "a private authorization server", old: "login.test", new: "inside.test", want: "not a public address"},
		{name: "metadata on a private host", hint: "https://inside.test/about", want: "not a public address"},
		{name: "metadata that redirects there", hint: "https://wiki.test/moved", want: "not a public address"},
		{name: "metadata on loopback", hint: "http://localhost/about", want: "not a public address"},
		{name: "metadata without TLS", hint: "http://wiki.test/about", want: "not an https address"},
		{name: "another host's resource", old: "wiki.test/mcp", new: "login.test/mcp", want: "another server"},
		{name: "another tenant's resource", old: "wiki.test/mcp", new: "wiki.test/mcp2", want: "another server"},
		{name: "another issuer", old: `"issuer": "https://login`, new: `"issuer": "https://wiki`, want: "does not match"},
		{name: "no authorization server", old: `["https://login.test"]`, new: "[]", want: "names no authorization server"},
		{name: "weak PKCE", old: "S256", new: "plain", want: "S256"},
		{name: "a page that is a file", old: "https://login.test/authorize", new: "file://localhost/run", want: "not an https address"},
		{name: "a page on loopback", old: "https://login.test/authorize", new: "http://127.0.0.1/admin", want: "not a public address"},
		{name: "no token endpoint", old: "https://login.test/token", want: "not an https address"},
		{name: "junk", old: `{"resource"`, new: "junk", want: "cannot be read"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var dialledPrivate atomic.Bool
			network := internet(t, func(w http.ResponseWriter, r *http.Request) {
				document, found := map[string]string{"/.well-known/oauth-protected-resource/mcp": resource, "/.well-known/oauth-authorization-server": server}[r.URL.Path]
				if !found {
					http.Redirect(w, r, "https://inside.test/about", http.StatusFound)
					return
				}
				w.Header().Set("Content-Type", "application/json")
				fmt.Fprint(w, strings.ReplaceAll(document, c.old, c.new))
			}, &dialledPrivate)
			_, err := guard{network, []string{"wiki.test", c.allowed}}.discover(t.Context(), must(url.Parse("https://wiki.test/mcp")), c.hint, Choices{}, new(saved))
			if (err == nil) != (c.want == "") || !strings.Contains(fmt.Sprint(err), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
			if dialledPrivate.Load() != (c.allowed != "") {
				t.Errorf("a private address was dialled: %v", dialledPrivate.Load())
			}
		})
	}
}

func TestCredentialsFollowNoRedirect(t *testing.T) {
	var followed atomic.Bool
	network := internet(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Host == "login.test" {
			http.Redirect(w, r, "https://wiki.test/", http.StatusTemporaryRedirect)
		} else {
			followed.Store(true)
		}
	}, new(atomic.Bool))
	login := saved{RevokeURL: "https://login.test/revoke", RefreshToken: "s3cret"}
	if err := login.revoke(t.Context(), guard{network: network}); !strings.Contains(fmt.Sprint(err), "redirects") || followed.Load() {
		t.Errorf("got %v; followed: %v", err, followed.Load())
	}
}

func FuzzAPastedAddressCountsOnlyWithItsState(f *testing.F) {
	for _, seed := range []string{"http://127.0.0.1:1/callback?code=a&state=S", `"?state=S#x"`, "state=S", "?state=s", "?state=%53&code=%zz"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if answer, err := parsePasted(text, "S"); err == nil && answer.Get("state") != "S" {
			t.Errorf("%q was taken", text)
		}
		answer, err := parsePasted("http://127.0.0.1:1/callback?"+url.Values{"code": {text}, "state": {"S"}}.Encode(), "S")
		if err != nil || answer.Get("code") != text {
			t.Errorf("the code %q came back as %q: %v", text, answer.Get("code"), err)
		}
	})
}
