package hostfuncs

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/base/ports"
	"github.com/mcprun/mcprun/manifest"
)

func TestNoGrantReachesTheConsolesPorts(t *testing.T) {
	n := newInternet(t, serveHTTP(t, answerOK))
	n.names["loop.test"] = []string{"127.0.0.1"}
	n.names["mixed.test"] = []string{publicAddress, "::ffff:127.0.0.1"}
	for _, host := range []string{"127.0.0.1", "localhost", "a.localhost", "0.0.0.0", "[::]", "[::1]", "[::ffff:127.0.0.1]", "loop.test", "mixed.test"} {
		for port, open := range map[int]bool{ports.FirstConsole - 1: true, ports.FirstConsole: false, ports.LastConsole: false, ports.LastConsole + 1: true} {
			address := fmt.Sprint(host, ":", port)
			fetched := request(anySite(t, n, "http://"+address), writingCall(), "GET http://"+address+"/")
			tcp := NewTCP(netAccess(t, fmt.Sprintf("[capabilities]\ntcp = ['*:%d']", port), manifest.Grant{TCP: []string{address}}), &n.Network, NewDescriptors(1))
			_, err := tcp.Dial(WithCall(t.Context(), writingCall()), address)
			if tcp.Close(); open {
				if fetched.mustBe(t, "ok"); err != nil {
					t.Errorf("%s: %v", address, err)
				}
			} else if d := fetched.mustBeDenied(t, "console"); d.Flag != nil || err == nil || !strings.Contains(err.Error(), "console") {
				t.Errorf("%s: remedy %q, and over TCP: %v", address, d.Flag, err)
			}
		}
	}
	request(anySite(t, n), writingCall(), fmt.Sprint("GET http://public.test:", ports.FirstConsole, "/")).mustBe(t, "ok")
}
