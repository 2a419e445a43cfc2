package authoring

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/testkit"
)

const pythonFeatures = `
name = "py"
version = "1.0.0"
description = "Uses all of the SDK."
abi = "component"
build = { lang = "python", entry = "features.py" }
capabilities = { files = "read", storage = true, http = ["{api}"], tcp = ["{peer}"], client = ["elicitation", "sampling", "roots"] }
limits.timeout = "5m"
config.api = { env = "API" }
config.peer = { default = "peer.example:1" }
config.greeting = { env = "GREETING", default = "hello" }
secrets.token = { for = ["{api}"], header = "Authorization: Bearer {}", env = "API_TOKEN" }
secrets.open = { expose = true }
`

// pythonSite says what it was sent. /together answers only once three requests are in it, and /never does not.
func pythonSite(t *testing.T) *httptest.Server {
	var together sync.WaitGroup
	together.Add(3)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		size, _ := io.Copy(io.Discard, r.Body)
		switch r.URL.Path {
		case "/together":
			together.Done()
			together.Wait()
		case "/never":
			<-r.Context().Done()
		}
		fmt.Fprintln(w, r.Method, size, r.Header.Get("Authorization") == "Bearer the-real-token", strings.Repeat("y", int(size)))
	}))
	t.Cleanup(site.Close)
	return site
}

func TestEveryFeatureOfAPythonPlugin(t *testing.T) {
	t.Parallel()
	h, site, dir := newAuthor(t), pythonSite(t), testkit.PythonGuest(t, pythonFeatures)
	built := time.Now()
	h.Configure("rate = 0\nflow_guard = false\n")
	h.MustRun("install", dir, "--unsigned", "--yes", "--config", "api="+site.URL, "--config", "greeting=hei", "--http", site.URL, "--read", h.Work,
		"--config", "peer="+site.Listener.Addr().String(), "--tcp", site.Listener.Addr().String())
	h.RunInput("the-real-token", "secret", "set", "py", "token")
	h.RunInput("sesame-seed", "secret", "set", "py", "open")
	var heard testkit.Buffer
	connect := func() *testkit.Session {
		options := testkit.ClientOptions{Protocol: testkit.OldProtocol, Handlers: testkit.AnsweringClient(&heard), Roots: []*mcp.Root{{URI: "file:///project"}}}
		return h.Connect(options, "--max-output", "0")
	}
	s, other := connect(), connect()

	t.Run("top-level code runs in each instance", func(t *testing.T) {
		var first, second struct {
			Greeting     string
			Time, Random float64
		}
		must(t, json.Unmarshal([]byte(s.MustCall("py_at_start", nil)), &first))
		must(t, json.Unmarshal([]byte(other.MustCall("py_at_start", nil)), &second))
		if first.Greeting != "hei" || first.Time*1000 < float64(built.UnixMilli()) || first.Random == second.Random {
			t.Errorf("got %+v and %+v", first, second)
		}
	})
	t.Run("null and long numbers arrive as they are", func(t *testing.T) {
		testkit.Contains(t, s.MustCall("py_echo", args{"n": nil}), `"n":null`, site.URL)
		equal(t, strings.Count(h.MustRun("call", "py_echo", "--json").Stdout, "1267650600228229401496703205377"), 2)
	})
	t.Run("late imports and data files", func(t *testing.T) {
		testkit.Contains(t, s.MustCall("py_import_late", nil), "keep it short motto.yaml 0.29.0 1/2 82 #")
		equal(t, strings.TrimSpace(h.MustRun("log", "--denied", "--json").Stdout), "")
	})
	t.Run("HTTP", func(t *testing.T) {
		for client, refusal := range map[string]string{"httpx": "ConnectError", "async": "ConnectError", "requests": "ConnectionError", "urllib": "URLError"} {
			const size = 3 << 20
			got := s.MustCall("py_send", args{"client": client, "url": site.URL, "size": size})
			if want := fmt.Sprintln("POST", size, true, strings.Repeat("y", size)); got != want {
				t.Errorf("%s got %d bytes: %.80q", client, len(got), got)
			}
			s.MustFail("py_send", args{"client": client, "url": site.URL + "/never", "timeout": 0.05}, "timed out")
			s.MustFail("py_send", args{"client": client, "url": "https" + strings.TrimPrefix(site.URL, "http")}, refusal, "may not reach POST https://127.0.0.1")
		}
		equal(t, strings.Count(s.MustCall("py_get_together", args{"url": site.URL + "/together"}), "GET 0 true"), 3)
		equal(t, s.MustCall("py_get_many", args{"url": site.URL, "times": 150}), "150")
	})
	t.Run("TCP", func(t *testing.T) {
		peer := site.Listener.Addr().(*net.TCPAddr)
		testkit.Contains(t, s.MustCall("py_use_socket", args{"host": peer.IP.String(), "port": peer.Port}), "PUT 0 false")
	})
	t.Run("an exception names the line", func(t *testing.T) {
		source := testkit.ReadFile(t, filepath.Join(dir, "features.py"))
		line := strings.Count(source[:strings.Index(source, "return 1 / by")], "\n") + 1
		s.MustFail("py_divide", args{"by": 0}, fmt.Sprintf("ZeroDivisionError: division by zero (features.py, line %d, in divide)", line))
		testkit.WriteFile(t, filepath.Join(dir, "plugin.test.toml"), "config.api = 'https://api.example'\n[[call]]\ntool = 'divide'\nargs.by = 0\nerror = 'zero'\n")
		h.UseUV()
		log := h.MustRun("test", dir).Stderr
		if testkit.Contains(t, log, "dividing by 0", fmt.Sprintf(`File "features.py", line %d`, line), "return 1 / by"); strings.Contains(log, "session.py") {
			t.Errorf("the traceback has the SDK's frames:\n%s", log)
		}
		equal(t, s.Call("py_divide", args{"by": 4}).StructuredContent, any(args{"result": 0.25}))
	})
	t.Run("storage, settings and secrets", func(t *testing.T) {
		equal(t, s.MustCall("py_find_places", nil), h.Work+" "+h.User+" /.mcprun/data")
		equal(t, s.MustCall("py_count", nil)+other.MustCall("py_count", nil), "12")
		testkit.Contains(t, s.MustCall("py_look_around", args{"secret": "open"}), "hei None [Folder(path='"+h.Work+"', write=False", backwards("sesame-seed"))
		s.MustFail("py_look_around", args{"secret": "token"}, "Denied", "does not expose it")
	})
	t.Run("the client", func(t *testing.T) {
		must(t, s.SetLoggingLevel(t.Context(), &mcp.SetLoggingLevelParams{Level: "info"}))
		result, err := s.CallTool(t.Context(), &mcp.CallToolParams{Name: "py_converse", Meta: mcp.Meta{"progressToken": "p"}})
		must(t, err)
		testkit.Contains(t, testkit.Text(result), "Form(city='Oslo')", "Because.", "file:///project")
		heard.Await(t, "progress p 1/2 halfway")
		heard.Await(t, "log warning careful")
		equal(t, string(s.Call("py_draw", nil).Content[0].(*mcp.ImageContent).Data), "\x89PNG")

		h.MustRun("revoke", "py", "--client", "elicitation")
		connect().MustFail("py_converse", nil, "Denied", "--client elicitation")
	})
	t.Run("resources and prompts", func(t *testing.T) {
		read, err := s.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "notes://4"})
		must(t, err)
		equal(t, read.Contents[0].Text, "note 5")
		_, err = s.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "notes://40"})
		testkit.Contains(t, strings.ToLower(fmt.Sprint(err)), "resource not found")
		prompt, err := s.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "py_review", Arguments: map[string]string{"tone": "kind"}})
		must(t, err)
		equal(t, prompt.Messages[0].Content.(*mcp.TextContent).Text, "Be kind.")
		offered, err := s.Complete(t.Context(), &mcp.CompleteParams{
			Ref: &mcp.CompleteReference{Type: "ref/prompt", Name: "py_review"}, Argument: mcp.CompleteParamsArgument{Name: "tone", Value: "k"},
		})
		must(t, err)
		equal(t, offered.Completion.Values, []string{"kind", "keen"})
	})
}
