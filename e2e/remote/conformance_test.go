package remote

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/testkit"
)

// extensions are the client scenarios that do not apply: see docs/remote.md.
var extensions = []string{
	"auth/client-credentials-jwt", "auth/client-credentials-basic", "auth/wif-jwt-bearer", "auth/enterprise-managed-authorization",
	"auth/dpop", "auth/dpop-nonce",
	"sep-2640-client-no-prefetch", "sep-2640-client-verify-digest", "sep-2640-client-verify-size", "sep-2640-client-verify-frontmatter",
}

func TestClientScenariosOfTheConformanceSuite(t *testing.T) {
	node, suite := testkit.Node(t), filepath.Join(testkit.NodeModule(t, "@modelcontextprotocol/conformance"), "dist", "index.js")
	listed := regexp.MustCompile(`(?m)^  - (\S+) \[(.*)\]$`).FindAllStringSubmatch(string(must(exec.Command(node, suite, "list", "--client").Output())), -1)
	if len(listed) < 48 {
		t.Fatalf("the suite lists only %d client scenarios", len(listed))
	}
	h, results := newHome(t), t.TempDir()
	run := func(revision string, selection ...string) {
		cmd := exec.Command(node, append([]string{suite, "client", "--timeout", "300000", "-o", filepath.Join(results, revision),
			"--command", must(os.Executable()) + " conformance-client " + testkit.Binary(t)}, selection...)...)
		cmd.Dir, cmd.Env = h.Work, h.Env
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", selection, err, output[max(0, len(output)-4000):])
		}
	}
	required := []string{testkit.OldProtocol, testkit.NewProtocol}
	for _, revision := range required {
		run(revision, "--requirements", revision)
	}
	run("2025-03-26", "--suite", "backcompat", "--spec-version", "2025-03-26")

	page := testkit.ReadFile(t, filepath.Join(testkit.Root(), "docs", "remote.md"))
	for _, entry := range listed {
		name := entry[1]
		if slices.Contains(extensions, name) {
			testkit.Contains(t, page, "`"+name+"`")
			continue
		}
		// Each scenario of 2025-06-18 is one of 2025-11-25 too.
		for revision := range strings.SplitSeq(strings.TrimPrefix(entry[2], "2025-06-18,"), ",") {
			t.Run(revision+"/"+name, func(t *testing.T) { wantPassed(t, filepath.Join(results, revision, name)) })
		}
	}
}

// wantPassed reads a scenario's results, and counts a warning as a failure.
func wantPassed(t *testing.T, prefix string) {
	dirs := must(filepath.Glob(prefix + "-????-??-??T*"))
	if len(dirs) != 1 {
		t.Fatalf("it ran %d times", len(dirs))
	}
	var checks []struct{ ID, Status, Description string }
	if err := json.Unmarshal([]byte(testkit.ReadFile(t, filepath.Join(dirs[0], "checks.json"))), &checks); err != nil {
		t.Fatal(err)
	}
	passed := false
	for _, c := range checks {
		if passed = passed || c.Status == "SUCCESS"; !slices.Contains([]string{"SUCCESS", "INFO", "SKIPPED"}, c.Status) {
			t.Errorf("%s %s: %s", c.Status, c.ID, c.Description)
		}
	}
	if !passed || t.Failed() {
		t.Errorf("the client said:\n%s", testkit.ReadFile(t, filepath.Join(dirs[0], "stderr.txt")))
	}
}

// A scenario is the suite's client under test: a user who installs the server,
// uses all that it offers from a host, and runs each login that mcprun names.
type scenario struct {
	binary, name string
	given        struct {
		ClientID     string `json:"client_id"`
		ClientSecret string `json:"client_secret"`
		ToolCalls    []*mcp.CallToolParams
	}
	logins int
}

func runScenario(binary, address string) error {
	s := &scenario{binary: binary, name: os.Getenv("MCP_CONFORMANCE_SCENARIO")}
	if slices.Contains(extensions, s.name) {
		return errors.New("mcprun lacks this extension")
	}
	home := must(os.MkdirTemp(".", "home"))
	if err := os.Setenv("MCPRUN_HOME", must(filepath.Abs(home))); err != nil {
		return err
	}
	_ = json.Unmarshal([]byte(os.Getenv("MCP_CONFORMANCE_CONTEXT")), &s.given) // most have none
	output, err := s.mcprun("", "install", "remote:"+address, "--as", "it", "--yes", "--client", "sampling", "--client", "roots")
	if strings.Contains(output, "offers no tools") {
		return nil // the scenario is about the handshake
	}
	if err == nil && strings.Contains(output, "mcprun login it") {
		err = s.login("")
	}
	if err != nil {
		return err
	}
	return s.use(context.Background())
}

func (s *scenario) mcprun(stdin string, args ...string) (string, error) {
	cmd := exec.Command(s.binary, args...)
	cmd.Stdin = strings.NewReader(stdin)
	output, err := cmd.CombinedOutput()
	fmt.Fprintf(os.Stderr, "%s", output[max(0, len(output)-600):])
	return string(output), err
}

// login runs the command that advice names.
func (s *scenario) login(advice string) error {
	if s.logins++; s.logins > 2 {
		return errors.New("the user gives up")
	}
	args := []string{"login", "it"}
	if scope := regexp.MustCompile(`--scope '?([^'\n]*)`).FindStringSubmatch(advice); scope != nil {
		args = append(args, "--scope", scope[1])
	}
	if s.name == "auth/basic-cimd" {
		args = append(args, "--client-id", "https://conformance-test.local/client-metadata.json")
	} else if s.given.ClientID != "" {
		args = append(args, "--client-id", s.given.ClientID, "--client-secret")
	}
	output, err := s.mcprun(s.given.ClientSecret, args...)
	if err != nil && strings.Contains(output, "mcprun login it") {
		return s.login(output)
	}
	return err
}

func (s *scenario) use(ctx context.Context) error {
	client := mcp.NewClient(&mcp.Implementation{Name: "host", Version: "1.0.0"}, &mcp.ClientOptions{
		ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			return &mcp.ElicitResult{Action: "accept", Content: object{}}, nil
		},
	})
	host, err := client.Connect(ctx, &mcp.CommandTransport{Command: exec.Command(s.binary, "serve", "--only", "it", fmt.Sprint("--original-schemas=", s.name == "json-schema-2020-12-preservation"))}, nil)
	if err != nil {
		return err
	}
	defer host.Close()
	for _, call := range s.calls(must(host.ListTools(ctx, nil)).Tools) {
		call.Name = "it_" + call.Name
		result, err := host.CallTool(ctx, call)
		for err == nil && result.IsError && strings.Contains(testkit.Text(result), "mcprun login it") {
			if err = s.login(testkit.Text(result)); err == nil {
				result, err = host.CallTool(ctx, call)
			}
		}
		if err == nil && result.IsError {
			err = errors.New(testkit.Text(result))
		}
		if err != nil {
			return err
		}
	}
	if s.name == "http-standard-headers" {
		// The suite looks at the requests; its answers to them are empty.
		_, _ = host.ReadResource(ctx, &mcp.ReadResourceParams{URI: must(host.ListResources(ctx, nil)).Resources[0].URI})
		_, _ = host.GetPrompt(ctx, &mcp.GetPromptParams{Name: must(host.ListPrompts(ctx, nil)).Prompts[0].Name})
	}
	return nil
}

// calls returns those that the scenario prescribes, or else one for each tool.
func (s *scenario) calls(tools []*mcp.Tool) (calls []*mcp.CallToolParams) {
	tools = slices.DeleteFunc(tools, func(t *mcp.Tool) bool { return !strings.HasPrefix(t.Name, "it_") })
	switch s.name {
	case "http-custom-headers":
		for _, call := range s.given.ToolCalls {
			maps.DeleteFunc(call.Arguments.(object), func(_ string, value any) bool { return value == nil })
		}
		return s.given.ToolCalls
	case "json-schema-ref-no-deref":
		return nil
	case "json-schema-2020-12-preservation":
		echo := slices.IndexFunc(tools, func(t *mcp.Tool) bool { return strings.Contains(t.Name, "echo") })
		return []*mcp.CallToolParams{{Name: tools[echo].Name[len("it_"):], Arguments: object{"schema": tools[1-echo].InputSchema}}}
	}
	for _, tool := range tools {
		arguments := map[string]object{"it_add_numbers": {"a": 2, "b": 3}, "it_valid_tool": {"region": "north"}}[tool.Name]
		calls = append(calls, &mcp.CallToolParams{Name: tool.Name[len("it_"):], Arguments: arguments})
	}
	return calls
}
