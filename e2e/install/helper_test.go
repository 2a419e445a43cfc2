package install

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

func TestAPublicImageInstallsThoughDockersHelperIsMissing(t *testing.T) {
	t.Parallel()
	registry, _ := startRegistry(t, "")
	ana, user := newPublisher(t), testkit.NewHome(t)
	ana.MustRun("push", ana.pack(hello(t, "1.0.0", "")), "oci://"+registry+"/public")

	// Like the public registries, this one wants a token, and gives anyone one for a public image.
	behind := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: registry})
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/token" && r.FormValue("scope") == "repository:public:pull":
			fmt.Fprint(w, `{"token": "anyone"}`)
		case r.Header.Get("Authorization") == "Bearer anyone":
			behind.ServeHTTP(w, r)
		default:
			w.Header().Set("WWW-Authenticate", `Bearer realm="http://`+r.Host+`/token",service="test"`)
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	t.Cleanup(front.Close)
	testkit.WriteFile(t, filepath.Join(user.User, ".docker", "config.json"), `{"credsStore": "uninstalled"}`)
	source := "oci://" + front.Listener.Addr().String()
	testkit.Contains(t, user.MustRun("install", source+"/public", "--key", ana.key, "--yes").Stderr, "docker-credential-uninstalled")
	user.MustFail([]string{"inspect", source + "/private"}, "docker-credential-uninstalled", "docker login")
}
