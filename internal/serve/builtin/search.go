package builtin

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/serve/guard"
	"github.com/mcprun/mcprun/internal/serve/lineup"
	"github.com/mcprun/mcprun/internal/serve/output"
	"github.com/mcprun/mcprun/internal/serve/toolsearch"
	"github.com/mcprun/mcprun/manifest"
)

// There are two callers so that a host can approve the reading one for good,
// and still ask about the other.
const (
	findTool       = "mcprun_find_tools"
	readOnlyCaller = "mcprun_call_read_only"
	anyCaller      = "mcprun_call"
)

// maxFound is as many schemas as are worth the model's attention.
const maxFound = 5

// search offers three tools in place of a long list.
type search struct {
	dispatch Dispatch
	builtins Tools

	// The index is built at the first search of each lineup.
	mu     sync.Mutex
	lineup *lineup.Lineup
	index  *toolsearch.Index
}

func (s *search) tools() Tools {
	callerSchema := json.RawMessage(`{"type":"object","properties":{` +
		`"name":{"type":"string","description":"The tool's name, from mcprun_find_tools."},` +
		`"arguments":{"type":"object","description":"Its arguments, as its schema says."}},"required":["name"]}`)
	return Tools{{
		Tool: manifest.Tool{
			Name: findTool,
			Description: "Finds tools that are installed but not listed, with their schemas. " +
				"Use it first, whenever a task may need a tool that you do not see. An empty query names the plugins.",
			InputSchema: json.RawMessage(`{"type":"object","properties":{"query":{"type":"string","description":"What you want to do, in a few words."}},"required":["query"]}`),
			Risk:        manifest.RiskRead,
		},
		listed: searching, Run: s.findTools,
	}, {
		Tool: manifest.Tool{
			Name: readOnlyCaller, InputSchema: callerSchema, Risk: manifest.RiskRead,
			Description: "Calls a read-only tool that mcprun_find_tools found.",
		},
		listed: searching, Run: s.callFound,
	}, {
		Tool: manifest.Tool{
			Name: anyCaller, InputSchema: callerSchema, Risk: manifest.RiskDestructive,
			Description: "Calls a tool that mcprun_find_tools found and that can change things.",
		},
		listed: searching, Run: s.callFound,
	}}
}

func searching(l *lineup.Lineup) bool { return l.Guards.ToolSearch.Value }

func (s *search) indexOf(l *lineup.Lineup) *toolsearch.Index {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.lineup != l {
		entries := make([]toolsearch.Entry, len(l.Tools))
		for i, t := range l.Tools {
			entries[i] = searchEntry(t)
		}
		s.lineup, s.index = l, toolsearch.NewIndex(entries)
	}
	return s.index
}

func searchEntry(t *lineup.Tool) toolsearch.Entry {
	var schema struct {
		Properties map[string]struct{ Description string }
	}
	_ = json.Unmarshal(t.InputSchema, &schema) // whatever decodes is of use
	around := []string{t.Plugin.Manifest.Description}
	for name, property := range schema.Properties {
		around = append(around, name, property.Description)
	}
	return toolsearch.Entry{Name: t.ClientName, Description: t.Title + " " + t.Description, Context: strings.Join(around, " ")}
}

func (s *search) findTools(ctx context.Context, r *guard.Request) (*mcp.CallToolResult, error) {
	var args struct{ Query string }
	if err := json.Unmarshal(r.Args, &args); err != nil {
		return nil, err
	}
	var parts []string
	for _, i := range s.indexOf(r.Lineup).Search(args.Query, maxFound) {
		t := r.Lineup.Tools[i]
		parts = append(parts, fmt.Sprintf("%s (%s; use %s)\n%s\n%s", t.ClientName, t.Risk, callerFor(t), t.Description, r.Schemas.Listing(t.InputSchema).Schema))
	}
	if len(parts) == 0 {
		lines := []string{"No tool matches. Try other words, or the name of a plugin:"}
		for _, p := range r.Lineup.Plugins {
			lines = append(lines, p.Name+": "+p.Manifest.Description)
		}
		parts = append(parts, strings.Join(lines, "\n"))
	}
	return guard.Page(ctx, r, func(context.Context, *guard.Request) (*mcp.CallToolResult, error) {
		return output.Text(strings.Join(parts, "\n\n")), nil
	})
}

func callerFor(t *lineup.Tool) string {
	if t.Risk.ReadOnly() {
		return readOnlyCaller
	}
	return anyCaller
}

// callFound sends a call down the whole chain, as if its tool were listed.
func (s *search) callFound(ctx context.Context, r *guard.Request) (*mcp.CallToolResult, error) {
	var args map[string]json.RawMessage
	var name string
	if err := json.Unmarshal(r.Args, &args); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(args["name"], &name); err != nil {
		return nil, err
	}
	tool := r.Lineup.Tool(name)
	switch {
	case s.builtins.Find(r.Lineup, name) != nil:
		return output.Failure("%s is listed: call it directly.", name), nil
	case tool != nil && !tool.ForModel():
		return output.Failure("%s is only for its plugin's page to call.", name), nil
	case tool != nil && r.Tool.Risk.ReadOnly() && !tool.Risk.ReadOnly():
		return output.Failure("%s can change things, so %s will not run it. Use %s.", name, readOnlyCaller, anyCaller), nil
	}
	return s.dispatch(ctx, r.Caller, r.Lineup, name, args["arguments"])
}
