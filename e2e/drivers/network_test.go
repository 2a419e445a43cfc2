package drivers

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

const token = "tok-5f3a9c1e7b"

// A site keeps what it was sent. It redirects /to?URL, and otherwise echoes
// the request's credentials.
type site struct {
	*httptest.Server
	heard testkit.Buffer
}

func newSite(t *testing.T) *site {
	s := new(site)
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintln(&s.heard, r.Method, r.RequestURI, r.Header)
		if r.URL.Path == "/to" {
			http.Redirect(w, r, r.URL.RawQuery, http.StatusFound)
			return
		}
		_, _ = fmt.Fprint(w, r.Header.Get("Authorization"))
	}))
	t.Cleanup(s.Close)
	return s
}

// seen undoes the spelling with which a guest gets what it saw past the blanking.
func seen(line string) string {
	letters := []rune(line)
	slices.Reverse(letters)
	return string(letters)
}

func TestAwkwardAddresses(t *testing.T) {
	forEveryLocalDriver(t, func(t *testing.T, g *guest) {
		open, closed := newSite(t), newSite(t)
		g.start("--http", "*", "--http", open.URL+"/v1/*", "--http", open.URL+"/to")
		port := closed.URL[strings.LastIndex(closed.URL, ":"):]
		for _, address := range []string{
			closed.URL, "http://localhost" + port, "http://app.localhost" + port, "http://[::ffff:127.0.0.1]" + port,
			"http://2130706433" + port, "http://0x7f.1" + port, "http://" + open.Listener.Addr().String() + "@127.0.0.1" + port + "/v1/",
			open.URL + "/to?" + closed.URL, open.URL + "/admin", open.URL + "/v1/../admin", open.URL + "/v1/%2e%2e/admin", "file:///etc/passwd",
		} {
			if line := g.run("fileops_write", address, "http GET $")[0]; succeeded(line) {
				t.Error(line)
			}
		}
		if heard := closed.heard.String() + open.heard.String(); closed.heard.String() != "" || strings.Contains(heard, "admin") {
			t.Errorf("the sites heard:\n%s", heard)
		}
		for _, line := range g.run("fileops_write", open.URL, "http GET $/v1/a", "http GET $/to?/v1/b") {
			testkit.Contains(t, seen(line), "200 ")
		}
		testkit.Contains(t, g.home.MustRun("log", "--denied", "--json").Stdout, closed.Listener.Addr().String())
	})
}

func TestReadToolCannotSend(t *testing.T) {
	forEveryLocalDriver(t, func(t *testing.T, g *guest) {
		s := newSite(t)
		g.start("--http", s.URL)
		changes := []string{"http POST $", "http PUT $", "http PATCH $", "http DELETE $"}
		if lines := g.run("fileops_read", s.URL, changes...); slices.ContainsFunc(lines, succeeded) || s.heard.String() != "" {
			t.Errorf("a read tool got %q, and the site heard %q", lines, s.heard.String())
		}
		for _, line := range append(g.run("fileops_write", s.URL, changes...), g.run("fileops_read", s.URL, "http GET $")...) {
			testkit.Contains(t, seen(line), "200 ")
		}
	})
}

func TestASecretReachesItsOwnSiteAlone(t *testing.T) {
	forEveryDriver(t, func(t *testing.T, g *guest) {
		own, other := newSite(t), newSite(t)
		if g.abi.Traits().Remote {
			g.start()
		} else {
			g.start("--config", "api="+own.URL, "--http", own.URL, "--http", other.URL)
		}
		if r := g.home.RunInput(token, "secret", "set", "fileops", "token"); r.Code != 0 {
			t.Fatal(r.Output())
		}
		g.Session = g.home.Connect(testkit.ClientOptions{})
		answers := g.MustCall("fileops_write", script(other.URL, "environ", "http GET "+own.URL, "http GET $", "http GET "+own.URL+"/to?$"))
		answers += seen(answers)
		testkit.Contains(t, answers, "Bearer ***")
		if !g.abi.Traits().Remote {
			testkit.Contains(t, own.heard.String(), "Bearer "+token)
			testkit.Contains(t, answers, "API_TOKEN=")
		}
		if all := answers + other.heard.String() + g.Stderr() + g.home.MustRun("log", "--json").Stdout; strings.Contains(all, token) || strings.Contains(answers, "MCPRUN_HOME") {
			t.Errorf("the secret or a variable of the host's got out:\n%s", all)
		}
	})
}

func TestNoGrantReachesTheConsole(t *testing.T) {
	forEveryLocalDriver(t, func(t *testing.T, g *guest) {
		console, _, _ := strings.Cut(testkit.NewHome(t).StartUI(), "/open/") // another process, of another home
		byName, open := strings.Replace(console, "127.0.0.1", "localhost", 1), newSite(t)
		g.start("--http", "*", "--http", console, "--http", byName, "--http", open.URL)
		const icon = "/assets/icon.svg" // which needs no credential
		for _, address := range []string{console + icon, byName + icon, open.URL + "/to?" + console + icon} {
			if line := g.run("fileops_write", address, "http GET $")[0]; succeeded(line) && strings.Contains(seen(line), "200 ") {
				t.Error(line)
			}
		}
		testkit.Contains(t, seen(g.run("fileops_write", open.URL, "http GET $")[0]), "200 ")
		testkit.Contains(t, g.home.MustRun("log", "--denied", "--json").Stdout, "kept for mcprun's console")
	})
}
