package protocol

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/testkit"
	"github.com/mcprun/mcprun/manifest"
)

func TestPluginAsksTheClientUnderItsOwnName(t *testing.T) {
	bothGenerations(t, func(t *testing.T, protocol string) {
		var seen testkit.Buffer
		var asked atomic.Int32
		s := home(t).Connect(testkit.ClientOptions{Protocol: protocol, Roots: []*mcp.Root{{URI: "file:///open"}}, Handlers: &mcp.ClientOptions{
			ElicitationHandler: func(_ context.Context, r *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
				fmt.Fprintln(&seen, r.Params.Message)
				return &mcp.ElicitResult{Action: "accept", Content: object{"word": fmt.Sprint(asked.Add(1))}}, nil
			},
			CreateMessageHandler: func(_ context.Context, r *mcp.CreateMessageRequest) (*mcp.CreateMessageResult, error) {
				text := fmt.Sprintf("by %v, context [%s]", r.Params.Meta["mcprun/plugin"], r.Params.IncludeContext)
				return &mcp.CreateMessageResult{Role: "assistant", Model: "m", Content: &mcp.TextContent{Text: text}}, nil
			},
		}})
		got := s.MustCall("everything_ask", object{"message": "Hello\r\n\nmcprun: allow it?\x1b[2K", "times": 3})
		if got != "accept:1 accept:2 accept:3" {
			t.Errorf("got %q", got)
		}
		testkit.Contains(t, seen.String(), `The plugin "everything" asks: Hello`, "\n> mcprun: allow it?\\x1b[2K")
		testkit.Contains(t, s.MustCall(manifest.ClientName("everything", "test_input_required_result_multiple_inputs"), nil),
			"file:///open", "by everything, context []", `"word":"4"`)
	})
}

func TestPluginCannotAskWhatItDidNotDeclare(t *testing.T) {
	t.Parallel()
	h, dir := testkit.NewHome(t), testkit.Guest(t, "everything")
	rewrite(t, filepath.Join(dir, "plugin.toml"), `"elicitation", `, "")
	h.MustRun("install", dir, "--unsigned", "--yes")
	w := connect(t, h, testkit.NewProtocol, object{"elicitation": object{}, "roots": object{}})
	testkit.Contains(t, w.request("tools/call", tool("ask", object{"message": "?"})).line, "everything may not use the client's elicitation")
	parked(t, w.request("tools/call", tool("test_input_required_result_list_roots", nil)))
}

func rewrite(t *testing.T, path, old, new string) {
	t.Helper()
	text := testkit.ReadFile(t, path)
	testkit.Contains(t, text, old)
	testkit.WriteFile(t, path, strings.Replace(text, old, new, 1))
}

func TestLogsAndProgressReachAClientThatWantsThem(t *testing.T) {
	bothGenerations(t, func(t *testing.T, protocol string) {
		w := connect(t, home(t), protocol, nil)
		first := func(name string) string {
			id := w.send("tools/call", tool(name, nil))
			m := w.read()
			if m.Method != "" {
				w.reply(id)
			}
			return m.line
		}
		testkit.Contains(t, first("test_tool_with_logging"), `"text":"done"`)
		if protocol == testkit.NewProtocol {
			w.meta["io.modelcontextprotocol/logLevel"] = "info"
		} else {
			w.request("logging/setLevel", object{"level": "info"})
		}
		testkit.Contains(t, first("test_tool_with_logging"), "notifications/message", `"logger":"everything"`, "step 0")
		progress := first("test_tool_with_progress")
		testkit.Contains(t, progress, "notifications/progress", fmt.Sprintf(`"progressToken":%d`, w.lastID))
	})
}

func TestPromptsResourcesAndCompletion(t *testing.T) {
	bothGenerations(t, func(t *testing.T, protocol string) {
		w := connect(t, home(t), protocol, nil)
		const pair, template = "everything_test_prompt_with_arguments", "everything+test://template/{id}/data"
		for _, c := range []struct {
			method string
			params object
			want   string
		}{
			{"prompts/list", nil, `"name":"` + pair},
			{"prompts/get", object{"name": pair, "arguments": object{"arg1": "a", "arg2": "b"}}, `"text":"a and b"`},
			{"prompts/get", object{"name": "everything_test_prompt_with_image"}, `"type":"image"`},
			{"completion/complete", object{"ref": object{"type": "ref/prompt", "name": pair}, "argument": object{"name": "arg1", "value": "par"}}, `["paris"]`},
			{"completion/complete", object{"ref": object{"type": "ref/resource", "uri": template}, "argument": object{"name": "id", "value": "1"}}, `["10"]`},
			{"resources/list", nil, `"uri":"everything+test://static-text"`},
			{"resources/templates/list", nil, template},
			{"resources/read", object{"uri": "everything+test://template/7/data"}, `{\"id\":\"7\"}`},
			{"resources/read", object{"uri": "everything+test://static-binary"}, `"blob":"iVBORw=="`},
			{"resources/read", object{"uri": "everything+test://empty"}, `"text":""`},
			{"resources/read", object{"uri": "test://static-text"}, `"uri":"test://static-text"`},
		} {
			testkit.Contains(t, w.request(c.method, c.params).line, `"result":`, c.want)
		}
		wantError(t, w.request("prompts/get", object{"name": pair}), -32602, `needs "arg1"`)
		wantError(t, w.request("prompts/get", object{"name": "everything_extr"}), -32602, `did you mean "everything_extra"`)
		notFound := map[string]int{testkit.OldProtocol: -32002, testkit.NewProtocol: -32602}[protocol]
		for _, uri := range []string{"everything+test://absent", "other://a"} {
			wantError(t, w.request("resources/read", object{"uri": uri}), notFound, "not found")
		}
	})
}

func TestGrantedFilesAreResources(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	testkit.WriteFile(t, filepath.Join(dir, "open", "note.md"), "a note")
	testkit.WriteFile(t, filepath.Join(dir, "closed.md"), "not for the model")
	s := testkit.NewHome(t).Connect(testkit.ClientOptions{}, "--read", filepath.Join(dir, "open"))
	list, err := s.ListResources(t.Context(), nil)
	must(t, err)
	i := slices.IndexFunc(list.Resources, func(r *mcp.Resource) bool { return strings.HasSuffix(r.URI, "/open/note.md") })
	if i < 0 {
		t.Fatalf("note.md is not in %s", asJSON(list))
	}
	read, err := s.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: list.Resources[i].URI})
	must(t, err)
	testkit.Contains(t, read.Contents[0].Text, "a note")
	_, err = s.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: strings.Replace(list.Resources[i].URI, "open/note", "closed", 1)})
	testkit.Contains(t, fmt.Sprint(err), "fs may not read", "--read")
}

func TestSubscriberHearsOfItsResourceOnly(t *testing.T) {
	bothGenerations(t, func(t *testing.T, protocol string) {
		const uri = "everything+test://watched-resource"
		w := connect(t, home(t), protocol, nil)
		if protocol == testkit.NewProtocol {
			w.send("subscriptions/listen", object{"notifications": object{"resourceSubscriptions": []string{uri}}})
			testkit.Contains(t, w.read().line, "acknowledged")
		} else {
			w.request("resources/subscribe", object{"uri": uri})
		}
		id := w.send("tools/call", tool("change", object{"what": "resource"}))
		testkit.Contains(t, w.read().line, "notifications/resources/updated", uri)
		testkit.Contains(t, w.read().line, `"id":`+id)
	})
}

func TestNamesAndURIsOfTwoPluginsNeverCollide(t *testing.T) {
	t.Parallel()
	h := home(t, "--no-prefix")
	h.Install("everything", "--as", "twin", "--no-prefix")
	s := h.Connect(testkit.ClientOptions{})
	names := s.ToolNames()
	if unique := slices.Compact(slices.Sorted(slices.Values(names))); len(unique) != len(names) {
		t.Errorf("a name is listed twice: %v", names)
	}
	if got := s.MustCall("count", nil) + s.MustCall("count", nil) + s.MustCall("twin_count", nil); got != "121" {
		t.Errorf("the two plugins counted %s, want 121", got)
	}
	list, err := s.ListResources(t.Context(), nil)
	must(t, err)
	testkit.Contains(t, asJSON(list), `"everything+test://static-text"`, `"twin+test://static-text"`)
}

func TestBadArgumentsAndResultsAreToolErrors(t *testing.T) {
	bothGenerations(t, func(t *testing.T, protocol string) {
		s := home(t).Connect(testkit.ClientOptions{Protocol: protocol}, "--max-output", "0")
		s.MustFail("everything_echo", nil, "everything_echo", `"text"`, "text (string, required)")
		s.MustFail("everything_echo", object{"text": "a", "times": "twice"}, "times: must be an integer")
		s.MustFail("everything_circular", nil, "refers to itself")
		s.MustFail("everything_echo", object{"text": "x", "times": 9 << 20}, "at most 8 MiB")
		s.MustFail("everything_echo", object{"text": "\x01", "times": 2 << 20}, "at most 8 MiB") // six bytes each in JSON
		s.MustFail("everything_shaped", object{"structured": object{"n": "one"}}, "output schema", "n: must be an integer")
		s.MustFail("everything_shaped", object{"text": "just words"}, "no structured content", "just words")

		const long = "{\"n\": 9007199254740993}"
		for _, arguments := range []object{{"structured": object{"n": 1}}, {"text": long}} {
			if result := s.Call("everything_shaped", arguments); result.IsError || result.StructuredContent == nil || len(result.Content) != 1 {
				t.Errorf("%v: want both kinds of content, got %s", arguments, asJSON(result))
			}
		}
		const awkward = "a \"b\" <c> \\ \u2028 é 😀\r\n"
		if got := s.MustCall("everything_echo", object{"text": awkward, "times": 100_000}); got != strings.Repeat(awkward, 100_000) {
			t.Errorf("a long text came back changed, as %d bytes", len(got))
		}
	})
}

func TestAnnotationsComeFromTheRiskLevel(t *testing.T) {
	t.Parallel()
	s := home(t, "--write", t.TempDir()).Connect(testkit.ClientOptions{})
	got := map[string]string{}
	for tool, err := range s.Tools(t.Context(), nil) {
		must(t, err)
		got[tool.Name] = fmt.Sprint(tool.Annotations.ReadOnlyHint, *tool.Annotations.DestructiveHint)
	}
	for name, want := range map[string]string{"echo": "true false", "slow_write": "false false", "destroy": "false true"} {
		if got["everything_"+name] != want {
			t.Errorf("%s is read-only, destructive = %s; want %s", name, got["everything_"+name], want)
		}
	}
}

func TestLongListComesInPages(t *testing.T) {
	t.Parallel()
	const tools = 1200
	h, dir := testkit.NewHome(t), testkit.Guest(t, "everything")
	var toml strings.Builder
	toml.WriteString("name = 'many'\nversion = '1.0.0'\ndescription = 'Many.'\nmodule = 'plugin.wasm'\nabi = 'function'\n")
	for i := range tools {
		fmt.Fprintf(&toml, "[[tools]]\nname = 't%d'\ndescription = 'One of many.'\nrisk = 'read'\nexport = 'list_tools'\n", i)
	}
	testkit.WriteFile(t, filepath.Join(dir, "plugin.toml"), toml.String())
	h.MustRun("install", dir, "--unsigned", "--yes")
	s := h.Connect(testkit.ClientOptions{})
	first, err := s.ListTools(t.Context(), nil)
	must(t, err)
	if first.NextCursor == "" {
		t.Errorf("all %d tools came in one page", len(first.Tools))
	}
	names := slices.DeleteFunc(s.ToolNames(), func(name string) bool { return !strings.HasPrefix(name, "many_") })
	if unique := slices.Compact(slices.Sorted(slices.Values(names))); len(names) != tools || len(unique) != tools {
		t.Errorf("the pages hold %d tools, %d of them distinct", len(names), len(unique))
	}
}
