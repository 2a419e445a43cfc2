package network

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

// awkwardToken has characters that URL, JSON and HTML encoders each change.
const awkwardToken = "abc+def/ghi0123456789=="

// withQuerySecret installs the test guest with its token as a query parameter.
func withQuerySecret(t *testing.T, api, other string) *testkit.Home {
	h, dir := testkit.NewHome(t), filepath.Join(t.TempDir(), "net")
	if err := os.CopyFS(dir, os.DirFS(testkit.Guest(t, "network"))); err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(dir, "plugin.toml")
	testkit.WriteFile(t, file, strings.Replace(testkit.ReadFile(t, file), `header = "Authorization: Bearer {}"`, `query = "key"`, 1))
	h.MustRun("install", dir, "--unsigned", "--yes", "--config", "api="+api, "--http", api, "--http", other)
	setSecret(t, h, "token", awkwardToken)
	return h
}

func TestARedirectCarriesNoSecretToAnotherOriginOrTheGuest(t *testing.T) {
	t.Parallel()
	var heard, keys testkit.Buffer
	other := serve(t, func(w http.ResponseWriter, r *http.Request) {
		next := r.URL.Query().Get("next")
		if unpacked, err := base64.URLEncoding.DecodeString(strings.ReplaceAll(next, "***", "")); err == nil {
			next = string(unpacked)
		}
		_, _ = fmt.Fprintln(&heard, r.RequestURI, next, r.Header)
		_, _ = fmt.Fprint(w, "login ", r.RequestURI)
	})
	spellings := map[string]func(string) string{
		"/once":   url.QueryEscape,
		"/twice":  func(s string) string { return url.QueryEscape(url.QueryEscape(s)) },
		"/lower":  func(s string) string { return strings.ToLower(url.QueryEscape(s)) },
		"/packed": func(s string) string { return base64.URLEncoding.EncodeToString([]byte(s)) },
	}
	api := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintln(&keys, r.URL.Path, r.URL.Query()["key"])
		if spell := spellings[r.URL.Path]; spell != nil {
			http.Redirect(w, r, other.URL+"/login?from="+r.URL.Path+"&next="+spell("http://"+r.Host+r.RequestURI), http.StatusFound)
		} else if r.URL.Path == "/moved" {
			http.Redirect(w, r, "/echo?"+r.URL.RawQuery, http.StatusFound)
		} else {
			_, _ = fmt.Fprint(w, `abc%2bdef%2fghi0123456789%3d%3D|abc+def\/ghi0123456789\u003d\u003D|abc&#43;def&#x2F;ghi0123456789&equals;=|abc+def/ghi9876543210==`)
		}
	})
	s := connect(withQuerySecret(t, api.URL, other.URL))
	for _, tool := range []string{"net_get", "net_extism"} {
		for path := range spellings {
			got := seen(s.MustCall(tool, arguments{"target": api.URL + path}))
			testkit.Contains(t, got, "login /login?from="+path, "***")
			lacks(t, got+heard.String(), "0123456789")
			testkit.Contains(t, keys.String(), path+" ["+awkwardToken+"]")
		}
		testkit.Contains(t, seen(s.MustCall(tool, arguments{"target": api.URL + "/moved"})), " ***|***|***|abc+def/ghi9876543210==")
		testkit.Contains(t, keys.String(), "/echo ["+awkwardToken+"]")
	}
}
