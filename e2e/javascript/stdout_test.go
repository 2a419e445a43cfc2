package javascript

import (
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

func TestWhatAToolPrintsIsLoggedAndItsCallAnswers(t *testing.T) {
	t.Parallel()
	const printing = `(console.log("a line"), console.log({ id }), console.log(JSON.stringify({ level: 30, id, method: "GET", msg: "a log" })),
		console.log(JSON.stringify({ id, msg: "no result" })), console.log("got " + String(line).trim()), process.stdout.write("50% "), "answered")`
	h, _ := installTiny(t, "", printing, "")
	s := h.Connect(testkit.ClientOptions{})
	for range 2 {
		same(t, "the result", s.MustCall("tiny_it", nil), "answered")
	}
	testkit.Eventually(t, "the last line is logged", func() bool { return strings.Contains(s.Stderr(), "50%") })
	testkit.Contains(t, s.Stderr(), "a line", "a log", "no result", "got {")
}

func TestCallShowsAStructuredLogMessageAsJSON(t *testing.T) {
	t.Parallel()
	h, _ := installTiny(t, "", `console.log(JSON.stringify({ jsonrpc: "2.0", method: "notifications/message", params: { level: "info", data: { seats: [96] } } }))`, "")
	testkit.Contains(t, h.MustRun("call", "tiny_it").Stderr, `info: {"seats":[96]}`)
}
