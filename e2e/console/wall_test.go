package console

import (
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

func TestOnlyTheConsolesOwnPageWithItsCredentialIsAnswered(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	address := f.StartUI()
	c := testkit.OpenConsole(t, address)
	_, port, _ := net.SplitHostPort(strings.TrimPrefix(c.Origin, "http://"))
	ticket := strings.TrimPrefix(address, c.Origin)
	if response, page := c.Do(http.MethodGet, ticket, nil); response.Status != http.StatusGone || !strings.Contains(page, `data-credential=""`) {
		t.Errorf("the address worked twice: %d", response.Status)
	}
	const disable = "/plugins/time/disable?key=time"
	for _, headers := range [][]string{
		{"Authorization", ""},
		{"Authorization", "Bearer " + strings.TrimPrefix(ticket, "/open/")},
		{"Authorization", "Bearer " + f.ui().Credential}, // another console's
		{"Authorization", "", "Cookie", "credential=" + c.Credential},
		{"Host", "rebound.test:" + port},
		{"Host", "localhost:" + port},
		{"Origin", "http://127.0.0.1:1"},
		{"Origin", "null"},
		{"Sec-Fetch-Site", "same-site"},
		{"Sec-Fetch-Site", "cross-site"},
	} {
		for method, path := range map[string]string{http.MethodGet: "/plugins", http.MethodPost: disable} {
			response, page := c.Do(method, path, nil, headers...)
			if response.Status != http.StatusUnauthorized && response.Status != http.StatusForbidden || strings.Contains(page, "time zones") {
				t.Errorf("%s with %q: %d", method, headers, response.Status)
			}
			testkit.Contains(t, response.Header.Get("Content-Security-Policy"), "default-src 'none'", "frame-ancestors 'none'")
			lacks(t, response.Header.Get("Content-Security-Policy"), "unsafe")
		}
	}
	c.Do(http.MethodPost, disable, nil, "Origin", "")
	c.Do(http.MethodGet, disable, nil)
	c.Do(http.MethodPost, disable, url.Values{"pad": {strings.Repeat("x", 300<<10)}})
	lacks(t, f.MustRun("list").Stdout, "disabled")

	testkit.Contains(t, c.Get("/plugins"), "time zones")
	c.Post(disable)
	testkit.Contains(t, f.MustRun("list").Stdout, "disabled")
}

func TestAPreloadDoesNotSpendTheAddress(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	c, address := f.ui(), f.StartUI()
	var ticket string
	c.Origin, ticket, _ = strings.Cut(address, "/open/")
	for _, header := range [][]string{{"Sec-Purpose", "prefetch"}, {"Sec-Fetch-Dest", "iframe"}, {"Host", "rebound.test"}} {
		_, page := c.Do(http.MethodGet, "/open/"+ticket, nil, header...)
		lacks(t, page, "data-credential")
	}
	testkit.OpenConsole(t, address).Get("/")
}

func TestAnotherUserWhoReadsTheAddressGetsNothing(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" || os.Getuid() != 0 {
		t.Skip("only root on Linux can be another user")
	}
	f := newFixture(t)
	address := f.StartUI()
	host, path, _ := strings.Cut(strings.TrimPrefix(address, "http://"), "/")
	const get = `exec 3<>"/dev/tcp/${1/://}"; printf 'GET /%s HTTP/1.0\r\nHost: %s\r\n\r\n' "$2" "$1" >&3; cat <&3`
	reply, err := exec.Command(testkit.Program(t, "setpriv"), "--reuid=65534", "bash", "-c", get, "bash", host, path).CombinedOutput()
	check(t, err)
	testkit.Contains(t, string(reply), "410 Gone", `data-credential=""`)
	testkit.OpenConsole(t, address).Get("/")
}

func TestTheConsoleStopsWhenNobodyUsesIt(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	result := f.MustRun("ui", "--no-browser", "--idle", "50ms")
	testkit.Contains(t, result.Stdout, "http://127.0.0.1:")
	testkit.Contains(t, result.Stderr, "stopped")
}

func TestTheModelOpensTheConsoleAndNeverLearnsItsAddress(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	h := f.host("serve")
	opening := h.begin("mcprun_open_console", nil)
	c := f.browsed()
	said := opening() + h.call("mcprun_open_console", nil) + h.call("mcprun_status", nil)
	testkit.Contains(t, said, "is open in the user's browser")
	lacks(t, said, "127.0.0.1", "/open/", c.Credential)

	f.Env = append(f.Env, "BROWSER=false")
	said = f.host("serve").call("mcprun_open_console", nil)
	testkit.Contains(t, said, "no browser could be opened")
	lacks(t, said, "127.0.0.1", "/open/")
}

func TestTheCommandsOfTheManual(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	testkit.Contains(t, testkit.RunDoc(t, f.Home, "docs/console.md", "mcprun ui", "mcprun ui --no-browser --idle 50ms"), "http://127.0.0.1:")
}
