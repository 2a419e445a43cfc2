package builtin

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/serve/guard"
	"github.com/mcprun/mcprun/internal/serve/lineup"
	"github.com/mcprun/mcprun/internal/serve/relay"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
)

// A Tool is one of mcprun's own.
type Tool struct {
	// Tool.Name is the whole name, which starts with "mcprun_".
	manifest.Tool
	Run guard.Next
	// listed reports whether the tool is offered now. nil means always.
	listed func(*lineup.Lineup) bool
}

// Tools holds them all.
type Tools []*Tool

// Dispatch calls a plugin's tool, with every guard.
type Dispatch func(ctx context.Context, from relay.Caller, l *lineup.Lineup, name string, args json.RawMessage) (*mcp.CallToolResult, error)

// Needs returns a line for each thing that a plugin still needs from the user.
type Needs func(*store.Plugin) []string

// New returns the tools, in the order in which they are listed.
func New(dispatch Dispatch, needs Needs) Tools {
	s := &search{dispatch: dispatch}
	s.builtins = slices.Concat(Tools{readMore}, s.tools(), Tools{changes, undo, status(needs), openConsole})
	return s.builtins
}

// Listed returns those that are offered now, as clients see them.
func (all Tools) Listed(l *lineup.Lineup) (tools []*lineup.Tool) {
	for _, t := range all {
		if t.offered(l) {
			tools = append(tools, t.AsListed())
		}
	}
	return tools
}

// Find returns the tool that is offered under name, or nil.
func (all Tools) Find(l *lineup.Lineup, name string) *Tool {
	for _, t := range all {
		if t.Name == name && t.offered(l) {
			return t
		}
	}
	return nil
}

func (t *Tool) offered(l *lineup.Lineup) bool { return t.listed == nil || t.listed(l) }

// AsListed returns the tool as clients see it.
func (t *Tool) AsListed() *lineup.Tool { return &lineup.Tool{ClientName: t.Name, Tool: &t.Tool} }
