package protocol

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/mcprun/mcprun/internal/testkit"
)

var update = flag.Bool("update", false, "rewrite the transcripts in testdata/transcripts")

// varying matches what differs from one run or build to the next.
var varying = regexp.MustCompile(`("requestState":"|"name":"mcprun","version":")[^"]*`)

// A transcript is a wire that keeps every line: > from the client, < from the server.
type transcript struct {
	*wire
	text strings.Builder
}

func (w *transcript) say(line string) {
	fmt.Fprintln(&w.text, ">", line)
	w.write(line)
}

// converse makes a request, and answers the server's questions until it has a result.
func (w *transcript) converse(method string, params object) {
	line, _ := w.line(method, params)
	w.say(line)
	for {
		m := w.read()
		fmt.Fprint(&w.text, "< ", m.line)
		switch {
		case m.Method != "" && m.ID != nil:
			w.say(asJSON(object{"jsonrpc": "2.0", "id": m.ID, "result": cannedAnswers[m.Method]}))
		case strings.Contains(m.line, `"resultType":"input_required"`):
			w.converse(method, (&checkedWire{wire: w.wire}).withAnswers(params, m.Result))
			return
		case m.Method == "":
			return
		}
	}
}

func (w *transcript) open(revision string) {
	capabilities := object{"sampling": object{}}
	if revision >= "2025-06-18" {
		capabilities["elicitation"] = object{}
	}
	if revision == testkit.NewProtocol {
		w.meta = object{
			"io.modelcontextprotocol/protocolVersion": revision, "io.modelcontextprotocol/clientCapabilities": capabilities,
			"io.modelcontextprotocol/logLevel": "info",
		}
		w.converse("server/discover", nil)
		return
	}
	w.converse("initialize", object{"protocolVersion": revision, "capabilities": capabilities, "clientInfo": object{"name": "wire", "version": "1"}})
	w.say(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	w.converse("logging/setLevel", object{"level": "info"})
}

func TestEachRevisionsTranscriptIsUnchanged(t *testing.T) {
	t.Parallel()
	h := home(t)
	for _, revision := range []string{"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"} {
		// This server lists a few tools, and the next has them all.
		w := &transcript{wire: startWire(t, h, "--only", "everything_echo,everything_shaped,everything_destroy")}
		w.open(revision)
		w.converse("tools/list", nil)
		w.wire = startWire(t, h)
		w.open(revision)
		for _, method := range []string{"prompts/list", "resources/list", "resources/templates/list"} {
			w.converse(method, nil)
		}
		for _, call := range []object{
			tool("echo", object{"text": "<hi>"}), tool("echo", object{"text": "a", "times": "twice"}), tool("echoo", nil),
			tool("shaped", object{"structured": object{"n": 1}}), tool("link", nil), tool("test_audio_content", nil),
			tool("test_error_handling", nil), tool("test_tool_with_progress", nil), tool("test_tool_with_logging", nil),
			tool("test_sampling", object{"prompt": "?"}), tool("ask", object{"message": "?"}),
		} {
			w.converse("tools/call", call)
		}
		if revision >= "2025-06-18" {
			w.converse("tools/call", tool("destroy", nil))
		}
		const prompt = "everything_test_prompt_with_arguments"
		w.converse("prompts/get", object{"name": prompt, "arguments": object{"arg1": "a", "arg2": "b"}})
		w.converse("completion/complete", object{"ref": object{"type": "ref/prompt", "name": prompt}, "argument": object{"name": "arg1", "value": ""}})
		w.converse("resources/read", object{"uri": "everything+test://static-text"})
		w.converse("resources/read", object{"uri": "nowhere://a"})

		path, got := filepath.Join("testdata", "transcripts", revision+".txt"), varying.ReplaceAllString(w.text.String(), "$1…")
		if *update {
			testkit.WriteFile(t, path, got)
		}
		golden, err := os.ReadFile(path)
		must(t, err)
		if diff := udiff.Unified(path, "now", strings.ReplaceAll(string(golden), "\r\n", "\n"), got); diff != "" {
			t.Errorf("if this change is meant, run the test with -update:\n%s", diff)
		}
	}
}
