package javascript

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mcprun/mcprun/internal/testkit"
)

var socketProbe = &fixture{name: "sockets", build: func(t *testing.T, dir string) {
	testkit.NodeModule(t, "https-proxy-agent")
	newHome(t).MustRun("build", project(t, "sockets", dir))
}}

const socketToken = "tok-made-up-4471"

// A dialer is testdata/sockets, granted all of its own peer but the server "other".
type dialer struct {
	*testkit.Session
	peer
	home *testkit.Home
}

func startDialer(t *testing.T) dialer {
	t.Parallel()
	p := startPeer(t)
	flags := []string{"--http", p.base(), "--config", "site=" + p.base(), "--config", fmt.Sprint("other=", p["other"])}
	for _, name := range []string{"echo", "brief", "pour"} {
		flags = append(flags, "--config", fmt.Sprint(name, "=", p[name]), "--tcp", p.address(name))
	}
	h := socketProbe.install(t, flags...)
	if result := h.RunInput(socketToken, "secret", "set", "sockets", "token"); result.Code != 0 {
		t.Fatal(result.Output())
	}
	h.MustRun("limit", "sockets", "--timeout", "5m") // the machine may be busy
	return dialer{h.Connect(testkit.ClientOptions{}), p, h}
}

func (d dialer) act(action, address string) string {
	return d.MustCall("sockets_act", args{"do": action, "address": address, "words": address})
}

func (d dialer) mustNotHaveSeen(t *testing.T, text string) {
	t.Helper()
	if seen := d.seen(t); strings.Contains(seen, text) {
		t.Errorf("%q reached the peer: %s", text, seen)
	}
}

func TestAScriptDialsOnlyWhatIsGranted(t *testing.T) {
	d := startDialer(t)
	other := d.address("other")
	d.MustFail("sockets_act", args{"do": "dial", "address": other}, "may not reach "+other, "--tcp "+other)
	d.MustFail("sockets_act", args{"do": "dial", "address": d.address("http")}, "may not reach") // a site is no socket
	d.MustFail("sockets_act", args{"do": "open", "address": "ws://" + other}, "may not reach GET http://"+other)
	d.MustFail("sockets_act", args{"do": "open", "address": "ws://" + d.address("echo")}, "may not reach") // nor a socket a site
	d.MustFail("sockets_act", args{"do": "http2", "address": "http://" + other}, "may not reach POST")
	d.MustFail("sockets_act", args{"do": "local"}, "cannot open a local socket")
	d.MustFail("sockets_act", args{"do": "lookup", "address": "localhost"}, "may not reach localhost")
	d.MustFail("sockets_act", args{"do": "service", "address": "_db._tcp.localhost"}, "no TCP grant names its domain")

	testkit.Contains(t, d.act("open", "ws://"+d.address("http")), "welcome")
	testkit.Contains(t, d.act("http2", d.base()), `200 {"method":"POST"`, `"note":"two"`, `"body":"body"`)
	// A proxy's agent is not asked for a connection.
	testkit.Contains(t, d.MustCall("sockets_act", args{"do": "proxied", "address": d.base() + "/echo", "words": other}), `"GET"`)
	d.mustNotHaveSeen(t, "other")

	d.home.MustRun("grant", "sockets", "--tcp", other, "--http", "http://localhost:"+strconv.Itoa(d.peer["http"]))
	testkit.Eventually(t, "the grant takes effect", func() bool { return !d.Call("sockets_act", args{"do": "dial", "address": other}).IsError })
	same(t, "the echo", d.act("say", "hello"), "hello")
	same(t, "the address", d.act("lookup", "localhost"), "127.0.0.1")
}

func TestAReadOnlyToolHearsAWebSocketButSendsNothing(t *testing.T) {
	d := startDialer(t)
	address := "ws://" + d.address("http")
	testkit.Contains(t, d.MustCall("sockets_look", args{"do": "open", "address": address}), "welcome")
	same(t, "the echo", d.act("send", "allowed"), "allowed")
	// Nor does it matter which tool opened it.
	d.act("open", address)
	d.MustFail("sockets_look", args{"do": "send", "words": "forbidden"}, "read-only")
	d.mustNotHaveSeen(t, "forbidden")

	d.home.MustRun("grant", "sockets", "--http", "READ-POST "+d.base())
	testkit.Eventually(t, "the grant takes effect", func() bool {
		d.Call("sockets_look", args{"do": "open", "address": address})
		return !d.Call("sockets_look", args{"do": "send", "words": "a query"}).IsError
	})
	testkit.Contains(t, d.seen(t), "message allowed", "message a query")
}

func TestASocketLastsBetweenCallsAndSendsOnlyInThem(t *testing.T) {
	d := startDialer(t)
	d.act("dial", d.address("echo"))
	same(t, "the echo", d.act("say", "first"), "first")
	d.act("sayLater", "overdue")
	time.Sleep(500 * time.Millisecond)
	d.mustNotHaveSeen(t, "overdue")
	d.act("wait", "")
	testkit.Eventually(t, "it is sent in the next call", func() bool { return strings.Contains(d.seen(t), "overdue") })

	d.act("dial", d.address("brief"))
	d.act("sayAndGo", "")
	testkit.Eventually(t, "it hears that the peer left", func() bool { return d.act("events", "") == "goodbye,end" })
}

func TestRequestsThatWaitedTheirTurnEndWithTheirCall(t *testing.T) {
	d := startDialer(t)
	d.act("forget", d.base())
	testkit.Eventually(t, "all have failed", func() bool { return strings.Count(d.act("events", ""), "ECONNABORTED") == 100 })
	testkit.Contains(t, d.seen(t), `"hang?0"`)
	d.mustNotHaveSeen(t, "hang?99")
}

func TestSocketsAreLimitedInNumberAndInWhatIsHeld(t *testing.T) {
	d := startDialer(t)
	testkit.Contains(t, d.act("manySockets", d.address("echo")), "128 and then:", "too many")
	testkit.Contains(t, d.act("manyWebSockets", "ws://"+d.address("http")), "8 and then:", "which is the limit")
	d.act("open", "ws://"+d.address("http"))
	d.MustFail("sockets_act", args{"do": "send", "words": "flood"}, "over the limit of 16 MiB")

	// A peer that never stops gets as far as the system's own buffers let it.
	d.act("dial", d.address("pour"))
	d.act("wait", "")
	poured := func() int {
		count, _ := strconv.Atoi(regexp.MustCompile(`poured (\d+)`).FindStringSubmatch(d.seen(t))[1])
		return count
	}
	testkit.Eventually(t, "the peer is held back", func() bool {
		before := poured()
		time.Sleep(300 * time.Millisecond)
		return poured() == before
	})
	if count := poured(); count == 0 || count > 64<<20 {
		t.Errorf("the peer sent %d bytes", count)
	}
	if held, _ := strconv.Atoi(strings.TrimPrefix(d.act("take", ""), "took ")); held == 0 || held > 512<<10 {
		t.Errorf("the script holds %d bytes that it did not ask for", held)
	}
}

func TestASecretOpensAWebSocketAndIsNeverSeen(t *testing.T) {
	d := startDialer(t)
	greeting := d.MustCall("sockets_act", args{"do": "open", "address": "ws://" + d.address("http"), "secret": true})
	testkit.Contains(t, greeting, "welcome Bearer ")
	// The peer cuts the secret across two fragments. Sending that back shows what the script got.
	d.act("repeat", "in parts")
	testkit.Contains(t, d.seen(t), "message parts of Bearer ", "opened by Bearer "+socketToken)
	d.mustNotHaveSeen(t, "parts of Bearer "+socketToken)

	d.act("dial", d.address("echo"))
	d.act("say", "plain TOKEN")
	testkit.Contains(t, d.seen(t), "data plain ")
	d.mustNotHaveSeen(t, "plain "+socketToken)
}
