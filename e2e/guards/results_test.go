package guards

import (
	"encoding/base64"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/serve/output"
	"github.com/mcprun/mcprun/internal/testkit"
)

const defaultBudget = 40_000

// A returned is what a server returns, and what its client should make of it.
type returned struct {
	tool, result string
	isError      bool
	// first is in the first page, and reachable in some page that a cursor leads to.
	first, reachable string
}

func repeated(n int, format string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(items, ",")
}

func image(mimeType, start string, size int) string {
	return `{"type":"image","mimeType":"` + mimeType + `","data":"` + base64.StdEncoding.EncodeToString([]byte(start+strings.Repeat("\x00", size))) + `"}`
}

func whatServersReturn() []returned {
	const png = "\x89PNG\r\n\x1a\n"
	text := func(text string) string { return fmt.Sprintf(`{"type":"text","text":%q}`, text) }
	blocks := func(blocks ...string) string { return `{"content":[` + strings.Join(blocks, ",") + `]}` }
	structured := func(value string) string {
		return `{"content":[` + text("saved") + `],"structuredContent":` + value + `}`
	}
	rows, long := `{"id":7,"rows":[`+repeated(30_000, `{"n":%d}`)+`]}`, strings.Repeat("a", 100_000)+"z"
	return []returned{
		{tool: "get", result: blocks(text("fine")) + `, "error": false`, first: "fine"},
		{tool: "get", result: `null, "error": "over quota"`, isError: true, first: "over quota"},
		{tool: "get", result: `null, "error": {"code": 1, "message": "refused", "data": "too late"}`, isError: true, first: "too late"},
		{tool: "query", result: structured(`{"id":7,"rows":[],"owner":null}`), first: `"owner":null`},
		{tool: "query", result: structured(`{"id":"7","rows":[],"note":null}`), first: `{"id":7,"rows":[]}`},
		{tool: "query", result: structured(`{"id":"seven","rows":[]}`), isError: true, first: "id: must be an integer"},
		{tool: "list", result: structured(`[1,2]`), first: `"[1,2]"`},
		{tool: "list", result: `{"content":[` + text(`[{"b": 1.0, "a": "\u00e9"}]`) + `],"structuredContent":[{"a":"é","b":1}]}`, first: `u00e9\"}]"}]`},

		{tool: "save", result: structured(`{"id":7,"rows":"none","extra":1}`), first: `{\"extra\":1,\"rows\":\"none\"}`},
		{tool: "save", result: structured(`{"id":7}`), first: `"id":7`},
		{tool: "save", result: structured(`[7]`), first: `saved\n[7]`},
		{tool: "save", result: blocks(text("saved")), first: "no structured content"},
		{tool: "save", result: `{"content":[` + text("full") + `],"structuredContent":{},"isError":true}`, isError: true, first: "full"},
		{tool: "save", result: `{}`},
		{tool: "put", result: `{"content":null}`},
		{tool: "put", result: `{"content":"saved"}`, first: `"text":"saved"`},
		{tool: "put", result: `{"saved":7}`, first: `{\"saved\":7}`},
		{tool: "put", result: `{"error":"full"}`, isError: true, first: "full"},
		{tool: "put", result: `{"content":"full","isError":"true"}`, isError: true, first: "full"},
		{tool: "put", result: blocks(`null`, `{"type":"json","json":7}`, `{"type":"text"}`, `{"type":"text","text":{"id":7}}`), first: `"{\"id\":7}"`},
		{tool: "put", result: blocks(`{"type":"resource_link","uri":"a:b","annotations":{"priority":5}}`), first: `"name":"a:b"`},
		{tool: "put", result: blocks(`{"type":"text","text":"saved","annotations":{"lastModified":"today"}}`), first: "saved"},
		{tool: "save", result: structured(`{"rows":[` + strings.Repeat("0,", 1<<20) + `0]}`), first: "need not be called again"},

		{tool: "get", result: blocks(image("image/jpeg", "GIF89a", 9)), first: `"image/gif"`},
		{tool: "get", result: blocks(image("image/svg+xml", "<svg/>", 0)), first: `"type":"resource"`},
		{tool: "get", result: blocks(`{"type":"image","data":"data:image/png;base64,iVBORw0KGgo"}`), first: `"image/png"`},
		{tool: "get", result: blocks(`{"type":"blob","mimeType":"application/zip","data":"UEs="}`), first: `"blob":"UEs="`},

		{tool: "query", result: `{"content":[` + text(rows) + `],"structuredContent":` + rows + `}`, first: `"rows":[{"n":0}`, reachable: "29999"},
		{tool: "query", result: structured(rows), first: `"id":7`, reachable: "29999"},
		{tool: "query", result: structured(`{"id":7,"rows":[],"hash":"` + long + `"}`), first: `"id":7`, reachable: "az"},
		{tool: "save", result: structured(`{"id":7,"extra":"` + long + `"}`), first: `"id":7`, reachable: "az"},
		{tool: "get", result: structured(rows), reachable: "29999"},
		{tool: "get", result: blocks(repeated(5000, `{"type":"resource_link","uri":"row:%d","name":"row"}`)), reachable: "row:4999"},
		{tool: "get", result: blocks(strings.Repeat(text("")+",", 9000) + text("last")), reachable: "last"},
		{tool: "get", result: blocks(`{"type":"resource","resource":{"uri":"a:b","text":"` + long + `"}}`), reachable: "az"},
		{tool: "get", result: blocks(`{"type":"resource_link","name":"a","uri":"data:,` + long + `"}`), reachable: "az"},
		{tool: "get", result: `{"content":[],"_meta":{"trace":"` + long + `","id":7}}`, first: `"id":7`, reachable: "az"},
		{tool: "get", result: blocks(`{"type":"text","text":"short","_meta":{"trace":"` + long + `"}}`), first: "short", reachable: "az"},
		{tool: "get", result: blocks(text(long), image("image/png", png, 9)), first: `"image/png"`, reachable: "az"},
		{tool: "put", result: blocks(image("image/png", png, 4<<20), image("image/gif", "GIF89a", 3<<20)), first: `"image/png"`, reachable: `"image/gif"`},
		{tool: "put", result: blocks(image("image/png", png, 7<<20), text("taken")), first: "taken", reachable: "iVBORw0KGgo"},
	}
}

var (
	anyCursor = regexp.MustCompile(`cursor=\\"([\w-]+)`)
	binary    = regexp.MustCompile(`"data":"[^"]*"`)
)

// check takes a result as JSON.
func (c returned) check(t *testing.T, page string) {
	t.Helper()
	size := len(binary.ReplaceAllString(page, ""))
	// Quotes in a text are one character to the model, and two here.
	if size -= strings.Count(page, `\"`); size > defaultBudget+500 || strings.Contains(page, `"isError":true`) != c.isError || !strings.Contains(page, c.first) {
		t.Errorf("%s %.200s: got %d characters, %.600s", c.tool, c.result, size, page)
	}
}

func withResults(t *testing.T) (h *testkit.Home, cases []returned, paths []string) {
	t.Parallel()
	h, cases = testkit.NewHome(t), whatServersReturn()
	h.Install("bare", "--read", h.Work)
	for i, c := range cases {
		paths = append(paths, testkit.WriteFile(t, filepath.Join(h.Work, fmt.Sprint(i)), c.result))
	}
	return h, cases, paths
}

func TestAResultOfAnyShapeArrivesWithinTheBudget(t *testing.T) {
	h, cases, paths := withResults(t)
	s := h.Connect(testkit.ClientOptions{})
	for i, c := range cases {
		page := string(output.Encode(s.Call("bare_"+c.tool, args{"paths": paths[i : i+1]})))
		c.check(t, page)
		for !strings.Contains(page, c.reachable) {
			found := anyCursor.FindStringSubmatch(page)
			if found == nil {
				t.Fatalf("%s %.200s: no page has %s", c.tool, c.result, c.reachable)
			}
			page = string(output.Encode(s.Call("mcprun_read_more", args{"cursor": found[1]})))
			returned{tool: "the rest of " + c.tool, result: c.result}.check(t, page)
		}
	}
	testkit.Eventually(t, "a line that is no message is logged", func() bool { return strings.Contains(s.Stderr(), "reading "+paths[0]) })

	// With no paging, the last result is too large for a message.
	unpaged, last := h.Connect(testkit.ClientOptions{}, "--max-output", "0"), args{"paths": paths[len(paths)-1:]}
	testkit.Contains(t, unpaged.MustCall("bare_put", last), "bare_put ran, but", "at most 8 MiB")
	unpaged.MustFail("bare_get", last, "at most 8 MiB")
}

func TestTypeScriptClientsAcceptAResultOfAnyShape(t *testing.T) {
	h, cases, paths := withResults(t)
	script := testkit.WriteFile(t, filepath.Join(testkit.NodeDir(t), "results.mjs"), testkit.ReadFile(t, "testdata/results.mjs"))
	for _, flavour := range []string{"v1", "v2"} {
		cmd := exec.CommandContext(t.Context(), testkit.Node(t), script, flavour, testkit.Binary(t))
		for i, c := range cases {
			cmd.Args = append(cmd.Args, "bare_"+c.tool, paths[i])
		}
		var stderr strings.Builder
		cmd.Env, cmd.Dir, cmd.Stderr = h.Env, h.Work, &stderr
		printed, err := cmd.Output()
		pages := slices.Collect(strings.Lines(string(printed)))
		if err != nil {
			t.Fatalf("%s, after %d calls: %v\n%.2000s", flavour, len(pages), err, stderr.String())
		}
		for i, c := range cases {
			c.check(t, pages[i])
		}
	}
}
