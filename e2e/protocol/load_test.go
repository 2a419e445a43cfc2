package protocol

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/engine/admit/wasmtest"
	"github.com/mcprun/mcprun/internal/testkit"
)

// A channel sends messages to a server without waiting, and receives the answers in any order.
type channel struct {
	*wire
	post    func(message string)
	receive func() string
}

func (c *channel) exchange(message string) string {
	c.post(message)
	return c.receive()
}

func overBothTransports(t *testing.T, test func(*testing.T, *testkit.Home, *channel)) {
	for name, open := range map[string]func(*testing.T, *testkit.Home) *channel{"stdio": stdioChannel, "HTTP": httpChannel} {
		t.Run(name, func(t *testing.T) {
			h := testkit.NewHome(t)
			h.Install("bare", "--write", h.Work)
			h.MustRun("limit", "bare", "--timeout", "5m", "--memory", "96MiB")
			test(t, h, open(t, h))
		})
	}
}

func stdioChannel(t *testing.T, h *testkit.Home) *channel {
	w := connect(t, h, testkit.OldProtocol, nil)
	queue := make(chan string, 100)
	t.Cleanup(func() { close(queue) })
	go func() {
		for message := range queue {
			_, _ = io.WriteString(w.in, message+"\n") // A missing answer fails the test.
		}
	}()
	return &channel{w, func(message string) { queue <- message }, w.readLine}
}

func httpChannel(t *testing.T, h *testkit.Home) *channel {
	const token = "a-token-of-the-tests-own"
	h.Env = append(h.Env, "MCPRUN_TOKEN="+token)
	w, banner := startWire(t, h, "--listen", "0"), regexp.MustCompile(`Listening on (\S+)\n`)
	testkit.Eventually(t, "the server to listen", func() bool { return banner.MatchString(w.stderr.String()) })
	var session string
	post := func(message string) (answer, newSession string) {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, banner.FindStringSubmatch(w.stderr.String())[1], strings.NewReader(message))
		request.Header = http.Header{
			"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}, "Mcp-Session-Id": {session},
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return err.Error(), ""
		}
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body)
		return strings.TrimPrefix(string(body), "event: message\ndata: "), response.Header.Get("Mcp-Session-Id")
	}
	_, session = post(`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-03-26","capabilities":{}}}`)
	post(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	answers := make(chan string, 100)
	return &channel{w, func(message string) {
		go func() {
			answer, _ := post(message)
			answers <- answer
		}()
	}, func() string { return <-answers }}
}

// callLine has its id last, where the TypeScript client puts it.
func callLine(id int, tool, arguments string) string {
	return fmt.Sprintf(`{"method":"tools/call","params":{"name":%q,"arguments":%s},"jsonrpc":"2.0","id":%d}`, tool, arguments, id)
}

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func TestARefusedMessageIsAnsweredUnderItsID(t *testing.T) {
	t.Parallel()
	overBothTransports(t, func(t *testing.T, _ *testkit.Home, c *channel) {
		size := func(arguments string) string { return callLine(7, "bare_size", arguments) }
		for message, want := range map[string]string{
			size(`{"id":1,"a":` + nested(11_000) + `}`):                        "nested more than 1000 deep",
			size(`{"a":` + nested(990) + `}`):                                  `"result"`,
			size(`{"a":[` + strings.Repeat("{},", 5<<20) + `{}]}`):             "more than 1000000 values",
			size(`{"text":"\",\"id\":8,` + strings.Repeat("x", 17<<20) + `"}`): "larger than 16 MiB",
			size(`{"a":NaN,}`):                "not valid JSON",
			size(`{"text":"` + "\xe9" + `"}`): "not UTF-8",
			`{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"bare_s`: "not valid JSON",
		} {
			testkit.Contains(t, c.exchange(message), `"id":7,`, want)
		}
		var replies []message
		answer := c.exchange("[" + callLine(1, "bare_size", "{}") + "," + callLine(2, "bare_size", nested(11_000)) + "]")
		if err := json.Unmarshal([]byte(answer), &replies); err != nil || len(replies) != 2 || string(replies[1].ID) != "2" {
			t.Errorf("a batch got %s", answer)
		}
	})
}

func TestAnUnreadableAnswerFailsItsQuestion(t *testing.T) {
	t.Parallel()
	w := connect(t, home(t), testkit.OldProtocol, object{"elicitation": object{}})
	for content, want := range map[string]string{nested(11_000): "nested more than", `"yes"`: "accept:yes"} {
		id := w.send("tools/call", tool("ask", object{"message": "?"}))
		w.write(`{"jsonrpc":"2.0","id":` + string(w.read().ID) + `,"result":{"action":"accept","content":{"word":` + content + `}}}`)
		testkit.Contains(t, w.reply(id).line, want)
	}
}

// peakMiB is the most that the server has held.
func (c *channel) peakMiB() int {
	if runtime.GOOS != "linux" || testkit.Race() {
		c.t.Skip("memory is measured on Linux, without the race detector")
	}
	status := testkit.ReadFile(c.t, fmt.Sprintf("/proc/%d/status", c.cmd.Process.Pid))
	kib, _ := strconv.Atoi(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindStringSubmatch(status)[1])
	return kib >> 10
}

// documentedMiB reads a row of the table in docs/limits.md.
func documentedMiB(t *testing.T, row string) int {
	found := regexp.MustCompile(`\| ` + row + `[^|]*\| (\d+) MiB`).FindStringSubmatch(testkit.ReadFile(t, filepath.Join(testkit.Root(), "docs", "limits.md")))
	if found == nil {
		t.Fatalf("docs/limits.md has no row for %s", row)
	}
	size, _ := strconv.Atoi(found[1])
	return size
}

func TestRequestsStayWithinTheDocumentedMemory(t *testing.T) {
	t.Parallel()
	overBothTransports(t, func(t *testing.T, h *testkit.Home, c *channel) {
		postMany := func(n int, tool, arguments string) {
			for i := range n {
				c.post(callLine(i+2, tool, arguments))
			}
		}
		expect := func(n int, want string) {
			t.Helper()
			for range n {
				testkit.Contains(t, c.receive(), want)
			}
			t.Logf("after %d of %q: %d MiB", n, want, c.peakMiB())
		}
		text, held := `{"text":"`+strings.Repeat("<", 8<<20)+`"}`, filepath.Join(h.Work, "held")
		c.post(callLine(1, "bare_hold", asJSON(object{"paths": []string{held}})))
		testkit.Eventually(t, "the first call runs", func() bool { _, err := os.Stat(held); return err == nil })
		postMany(40, "bare_size", text)
		expect(37, "this one was not run")
		testkit.Contains(t, c.exchange(callLine(99, "time_get_current_time", `{"timezone":"UTC"}`)), `"id":99,"result"`)
		must(t, os.Remove(held))
		expect(4, ` bytes"`)

		// On a slow machine some of these give up waiting, which is an answer too.
		postMany(12, "time_get_current_time", text)
		expect(12, `"id":`)
		postMany(3, "time_get_current_time", `{"a":[`+strings.Repeat(`{"":{"":{"":0}}},`, 249_000)+`{}],"b":"`+strings.Repeat("x", 11<<20)+`"}`)
		expect(3, `"id":`)
		testkit.Contains(t, c.exchange(callLine(1, "bare_swarm", "{}")), "more than 1000000 values")

		const instance = 96
		if bound := documentedMiB(t, "the server itself") + documentedMiB(t, "all unanswered requests") + instance; c.peakMiB() > bound {
			t.Errorf("the server peaked at %d MiB, and the docs allow %d", c.peakMiB(), bound)
		}
	})
}

func TestASlowPatternEndsWithItsCall(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	h.Install("bare")
	c := stdioChannel(t, h)
	testkit.Contains(t, c.exchange(callLine(2, "bare_size", `{"code":"abc123"}`)), "17 bytes")
	slow := `{"code":"` + strings.Repeat("a", 15<<20) + `"}` // minutes of matching
	testkit.Contains(t, c.exchange(callLine(3, "bare_size", slow)), "takes too long")
	c.post(callLine(4, "bare_size", slow))
	c.post(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":4}}`)
	testkit.Eventually(t, "the call is cancelled", func() bool { return strings.Contains(h.MustRun("log").Stdout, "cancelled") })
}

func TestADeepSchemaIsRefusedAtInstall(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	install := func(depth int) []string {
		dir := t.TempDir()
		schema := strings.Repeat(`{"type":"object","properties":{"a":`, depth) + "{}" + strings.Repeat("}}", depth)
		testkit.WriteFile(t, filepath.Join(dir, "plugin.wasm"), string(wasmtest.Saying("hi")))
		testkit.WriteFile(t, filepath.Join(dir, "plugin.toml"), "name = 'deep'\nversion = '1.0.0'\ndescription = 'A test.'\nabi = 'command'\n"+
			"[[tools]]\nname = 'say'\nrisk = 'read'\nschema = '"+schema+"'\n")
		return []string{"install", dir, "--unsigned", "--yes"}
	}
	h.MustFail(install(2000), "nested more than 256 deep")
	h.MustRun(install(100)...)
	testkit.Contains(t, h.MustRun("call", "deep_say", "--args", `{"a":{"a":{}}}`).Stdout, "hi")
}

func TestResultsStayWithinTheDocumentedMemory(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	h.Install("bare", "--read", h.Work)
	h.MustRun("limit", "bare", "--timeout", "5m")
	// A few bytes for each value, and a map of its own when it is decoded.
	const calls, values, instance = 12, 200_000, 32
	result := `{"content":[],"structuredContent":{"a":[` + strings.Repeat(`{"":{"":{"":0}}},`, values/4) + `0]}}`
	arguments := asJSON(object{"paths": []string{testkit.WriteFile(t, filepath.Join(h.Work, "result"), result)}})
	c := stdioChannel(t, h)
	for i := range calls {
		c.post(callLine(i+2, "bare_get", arguments))
	}
	for range calls {
		testkit.Contains(t, c.receive(), "mcprun_read_more")
	}
	each := (12*len(result) + values<<10) >> 20
	if bound := documentedMiB(t, "the server itself") + instance + 2*each + 2*calls; c.peakMiB() > bound {
		t.Errorf("the server peaked at %d MiB, and the docs allow %d", c.peakMiB(), bound)
	}
	t.Logf("the server peaked at %d MiB", c.peakMiB())
}
