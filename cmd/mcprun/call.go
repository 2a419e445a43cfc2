package main

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/serve/call"
	"github.com/mcprun/mcprun/internal/serve/relay"
)

func init() { register(groupRun, callCommand) }

func callCommand(a *app) *cobra.Command {
	var flags serveFlags
	var argsJSON string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "call TOOL [key=value]...",
		Short: "Call one tool and print its result",
		Long: `Call runs one tool as a host would, with the same grants and guards, and prints
the text of its result, whole. A tool's error goes to standard error, with exit code 1.

Each value is read as the type that the tool's schema gives its key. For a list,
repeat the key or write JSON. Pairs replace the same keys in --args.`,
		Example: `  mcprun call time_get_current_time timezone=Asia/Tokyo
  mcprun call fs_search_content path=. pattern=TODO mode=count --read ~/project
  mcprun call fs_read_multiple_files --args '{"paths": ["a.md", "b.md"]}' --read . --json`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: a.completeTool,
		RunE: func(cmd *cobra.Command, args []string) error {
			flags.Unpaged = true
			plugins, err := flags.options(a, nil)
			if err != nil {
				return err
			}
			if flags.maxOutput > 0 {
				a.ui.Warn("--max-output has no effect on call, which prints a result whole")
			}
			chain, stop, err := a.startChain(plugins, call.Options{WholeHistory: true}, false)
			if err != nil {
				return err
			}
			defer stop()
			return a.callTool(cmd.Context(), chain, args[0], args[1:], argsJSON, asJSON)
		},
	}
	flags.add(cmd)
	cmd.Flags().StringVar(&argsJSON, "args", "", "the arguments as one `JSON` object; - reads it from standard input")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the whole result as MCP's JSON")
	return cmd
}

func (a *app) callTool(ctx context.Context, chain *call.Chain, name string, pairs []string, argsJSON string, asJSON bool) error {
	var schema json.RawMessage
	if tool := chain.Tool(name); tool != nil {
		schema = tool.InputSchema
	}
	arguments, err := a.toolArguments(schema, argsJSON, pairs)
	if err != nil {
		return err
	}
	from := relay.Caller{Client: &terminalClient{ui: a.ui}}
	if a.ui.Interactive() {
		from.Meta = map[string]any{"progressToken": "call"}
	}
	result, err := chain.CallTool(ctx, from, name, arguments)
	if err != nil {
		return err
	}
	if asJSON {
		err = a.printJSON(result)
	} else {
		err = a.printResult(result)
	}
	if err == nil && result.IsError {
		return errReported
	}
	return err
}

func (a *app) printResult(result *mcp.CallToolResult) error {
	out := a.stdout
	if result.IsError {
		out = a.stderr
	}
	for _, block := range result.Content {
		text := blockText(block)
		// A pipe gets the bytes; a terminal would obey the escape sequences in them.
		if result.IsError || term.IsTerminal(out) {
			text = term.CleanLines(strings.ReplaceAll(text, "\r\n", "\n"))
		}
		if text != "" && !strings.HasSuffix(text, "\n") {
			text += "\n"
		}
		if _, err := out.WriteString(text); err != nil {
			return err
		}
	}
	return nil
}

func blockText(block mcp.Content) string {
	binary := func(mimeType string, data []byte) string {
		return fmt.Sprintf("[%s, %s; --json has the data]", mimeType, term.Count(len(data), "byte"))
	}
	switch b := block.(type) {
	case *mcp.TextContent:
		return b.Text
	case *mcp.ImageContent:
		return binary(b.MIMEType, b.Data)
	case *mcp.AudioContent:
		return binary(b.MIMEType, b.Data)
	case *mcp.ResourceLink:
		return b.Name + ": " + b.URI
	case *mcp.EmbeddedResource:
		if b.Resource.Blob != nil {
			return binary(b.Resource.URI, b.Resource.Blob)
		}
		return b.Resource.Text
	}
	return ""
}
