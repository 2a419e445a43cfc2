package testkit

import (
	"path/filepath"
	"strings"
)

// A SampleTool is one of the invented tools that tool search is judged on.
type SampleTool struct {
	Plugin, About     string
	Name, Description string
}

// A SampleRequest is a model-labelled request, with the tool that serves it.
type SampleRequest struct{ Query, Tool string }

// SampleTools returns over 500 tools.
func SampleTools(t T) (tools []SampleTool) {
	t.Helper()
	var tool SampleTool
	for _, line := range sampleLines(t, "tools.txt") {
		if heading, ok := strings.CutPrefix(line, "["); ok {
			tool.Plugin, tool.About, _ = strings.Cut(heading, "] ")
		} else if !strings.HasPrefix(line, "#") {
			tool.Name, tool.Description, _ = strings.Cut(line, ": ")
			tools = append(tools, tool)
		}
	}
	return tools
}

// SampleRequests returns the requests in "requests.txt" or "unseen.txt".
func SampleRequests(t T, file string) (requests []SampleRequest) {
	t.Helper()
	for _, line := range sampleLines(t, file) {
		if query, name, ok := strings.Cut(line, " | "); ok {
			requests = append(requests, SampleRequest{query, name})
		}
	}
	return requests
}

func sampleLines(t T, file string) []string {
	t.Helper()
	text := ReadFile(t, filepath.Join(Root(), "internal", "serve", "toolsearch", "testdata", file))
	return strings.Split(strings.TrimSpace(text), "\n")
}
