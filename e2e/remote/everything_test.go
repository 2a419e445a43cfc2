package remote

import (
	"fmt"
	"net"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/testkit"
)

// everything runs the reference server on port, until stop is called.
func everything(t *testing.T, transport, port string) (stop func()) {
	cmd := exec.Command(testkit.Node(t), filepath.Join(testkit.NodeModule(t, "@modelcontextprotocol/server-everything"), "dist", "index.js"), transport)
	var output testkit.Buffer
	cmd.Env, cmd.Stderr = []string{"PORT=" + port}, &output
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	stop = func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
	t.Cleanup(stop)
	output.Await(t, "port "+port)
	return stop
}

func freePort() string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	return fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
}

func TestServerEverythingWorksOverBothTransports(t *testing.T) {
	for transport, path := range map[string]string{"streamableHttp": "/mcp", "sse": "/sse"} {
		t.Run(transport, func(t *testing.T) {
			t.Parallel()
			port := freePort()
			stop := everything(t, transport, port)
			h := installed(t, "http://127.0.0.1:"+port+path, "--client", "sampling")
			var s *testkit.Session
			for _, protocol := range []string{testkit.OldProtocol, testkit.NewProtocol} {
				var heard testkit.Buffer
				s = h.Connect(testkit.ClientOptions{Protocol: protocol, Handlers: testkit.AnsweringClient(&heard)})
				useEverything(t, s, &heard)
			}
			// This tool runs only as a task, and asks a question on the way.
			testkit.Contains(t, s.MustCall("wiki_simulate-research-query", object{"topic": "tides", "ambiguous": true}), "Research Report: tides")
			testkit.Contains(t, h.MustRun("update", "wiki", "--check").Stdout, "up to date")
			testkit.Contains(t, h.MustRun("log").Stdout, "wiki_get-sum", "127.0.0.1:"+port)

			stop()
			s.MustFail("wiki_echo", object{"message": "anyone?"}, "127.0.0.1:"+port+" did not answer")
			everything(t, transport, port)
			testkit.Contains(t, s.MustCall("wiki_echo", object{"message": "back"}), "Echo: back")
		})
	}
}

func useEverything(t *testing.T, s *testkit.Session, heard *testkit.Buffer) {
	ctx := t.Context()
	testkit.Contains(t, s.MustCall("wiki_get-sum", object{"a": 2, "b": 3}), "is 5")
	if image, ok := s.Call("wiki_get-tiny-image", nil).Content[1].(*mcp.ImageContent); !ok || !strings.HasPrefix(string(image.Data), "\x89PNG") {
		t.Errorf("the image came as %v", image)
	}
	if weather, _ := s.Call("wiki_get-structured-content", object{"location": "Chicago"}).StructuredContent.(object); weather["temperature"] == nil {
		t.Errorf("the structured content is %v", weather)
	}
	testkit.Contains(t, s.MustCall("wiki_trigger-sampling-request", object{"prompt": "Why?"}), "Because.")

	slow := &mcp.CallToolParams{Name: "wiki_trigger-long-running-operation", Arguments: object{"duration": 1, "steps": 4}}
	slow.SetProgressToken("mine")
	must(s.CallTool(ctx, slow))
	heard.Await(t, "progress mine ")

	prompt := must(s.GetPrompt(ctx, &mcp.GetPromptParams{Name: "wiki_args-prompt", Arguments: map[string]string{"city": "Oslo"}}))
	testkit.Contains(t, prompt.Messages[0].Content.(*mcp.TextContent).Text, "Oslo")
	completed := must(s.Complete(ctx, &mcp.CompleteParams{
		Ref: &mcp.CompleteReference{Type: "ref/prompt", Name: "wiki_completable-prompt"}, Argument: mcp.CompleteParamsArgument{Name: "department", Value: "Eng"},
	}))
	testkit.Contains(t, strings.Join(completed.Completion.Values, ","), "Engineering")
	listed := must(s.ListResources(ctx, nil)).Resources[0]
	template := strings.Replace(must(s.ListResourceTemplates(ctx, nil)).ResourceTemplates[0].URITemplate, "{resourceId}", "7", 1)
	for _, uri := range []string{listed.URI, template} {
		if read := must(s.ReadResource(ctx, &mcp.ReadResourceParams{URI: uri})).Contents[0]; len(read.Text)+len(read.Blob) == 0 {
			t.Errorf("%s is empty", uri)
		}
	}
}
