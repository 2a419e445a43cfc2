package server

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	fastjson "github.com/segmentio/encoding/json"

	"github.com/mcprun/mcprun/internal/base/apps"
	"github.com/mcprun/mcprun/internal/base/dialect"
	"github.com/mcprun/mcprun/internal/serve/lineup"
	"github.com/mcprun/mcprun/manifest"
)

// Pages are large because several hosts read only the first.
const (
	maxPageItems = 1000
	maxPageBytes = maxMessage / 2
)

// A wireTool is a tool in tools/list.
type wireTool struct {
	Name         string          `json:"name"`
	Title        string          `json:"title,omitempty"`
	Description  string          `json:"description,omitempty"`
	InputSchema  json.RawMessage `json:"inputSchema"`
	OutputSchema json.RawMessage `json:"outputSchema,omitempty"`
	Annotations  annotations     `json:"annotations"`
	Icons        manifest.Icons  `json:"icons,omitempty"`
	Meta         apps.Meta       `json:"_meta,omitempty"`
}

// annotations are derived from what the gates enforce, not taken from the plugin.
type annotations struct {
	ReadOnly    bool  `json:"readOnlyHint"`
	Destructive *bool `json:"destructiveHint,omitempty"`
	Idempotent  bool  `json:"idempotentHint,omitempty"`
	OpenWorld   bool  `json:"openWorldHint"`
}

func (s *Server) listedTool(t *lineup.Tool) wireTool {
	listed := wireTool{t.ClientName, t.Title, t.Description, t.InputSchema, t.OutputSchema, annotations{
		ReadOnly:   t.Risk.ReadOnly(),
		Idempotent: t.Idempotent,
		OpenWorld:  t.Plugin != nil && reachesNetwork(t.Plugin.Manifest),
	}, t.Icons, apps.RenamePages(apps.Own(t.Meta), t.Plugin.PageURI)}
	// The level write is also that of a tool which says nothing, and which hosts take for destructive.
	if t.Risk != manifest.RiskWrite || t.Additive || t.Plugin == nil || !mayOmitRisk(t.Plugin.Manifest) {
		listed.Annotations.Destructive = new(t.Risk == manifest.RiskDestructive)
	}
	if !s.options.OriginalSchemas {
		listed.InputSchema, listed.OutputSchema = s.chain.Schemas().Listing(t.InputSchema).Schema, s.chain.Schemas().Output(t.OutputSchema)
	} else {
		listed.OutputSchema = dialect.AllowNotice(t.OutputSchema)
	}
	return listed
}

// mayOmitRisk reports whether a plugin may have been written with no thought of risk levels.
func mayOmitRisk(m *manifest.Manifest) bool {
	return m.ABI.Traits().Server || m.ABI.Traits().Remote || m.ABI.Traits().Component || m.Foreign
}

func reachesNetwork(m *manifest.Manifest) bool {
	return len(m.Capabilities.HTTP) > 0 || len(m.Capabilities.TCP) > 0 || m.ABI.Traits().Remote || m.Process.Unconfined
}

func listedPrompt(p *lineup.Prompt) manifest.Prompt {
	prompt := *p.Prompt
	prompt.Name = p.ClientName
	return prompt
}

func (x *exchange) icons(icons manifest.Icons) manifest.Icons {
	if x.revision < revisionIcons {
		return ""
	}
	return icons
}

func (s *Server) listTools(x *exchange, cursor string) (mcp.Result, error) {
	tools := s.listedTools(s.live.Current(), x.showsPages)
	for i := range tools {
		tools[i].Icons = x.icons(tools[i].Icons)
	}
	return replyWithPage(x, "tools", tools, cursor, func(t wireTool) string { return t.Name })
}

func (s *Server) listPrompts(x *exchange, cursor string) (mcp.Result, error) {
	prompts := each(s.live.Current().Prompts, listedPrompt)
	for i := range prompts {
		prompts[i].Icons = x.icons(prompts[i].Icons)
	}
	return replyWithPage(x, "prompts", prompts, cursor, func(p manifest.Prompt) string { return p.Name })
}

func (s *Server) listTemplates(x *exchange, cursor string) (mcp.Result, error) {
	l := s.live.Current()
	var templates []manifest.Template
	for _, p := range l.Plugins {
		for _, t := range p.Catalog.Templates {
			t.URITemplate, t.Icons = l.ClientURI(p, t.URITemplate), x.icons(t.Icons)
			templates = append(templates, t)
		}
	}
	return replyWithPage(x, "resourceTemplates", templates, cursor, func(t manifest.Template) string { return t.URITemplate })
}

func (s *Server) listResources(ctx context.Context, x *exchange, cursor string) (mcp.Result, error) {
	resources := s.chain.ListResources(ctx, x.caller(x))
	for _, r := range resources {
		if x.revision < revisionIcons {
			r.Icons = nil
		}
		if strings.HasPrefix(r.URI, apps.Scheme) {
			r.Meta = apps.Own(orEmpty(s.live.Current().Page(r.URI)).Meta)
		}
	}
	return replyWithPage(x, "resources", resources, cursor, func(r *mcp.Resource) string { return r.URI })
}

// replyWithPage answers with the items that follow the one that cursor names.
// An item too large for any page is left out, so that it cannot spoil the list.
func replyWithPage[T any](x *exchange, member string, items []T, cursor string, key func(T) string) (mcp.Result, error) {
	seen := make(map[string]bool, len(items)) // A repeated key would page in a circle.
	items = slices.DeleteFunc(items, func(item T) bool {
		repeated := seen[key(item)]
		seen[key(item)] = true
		return repeated
	})
	if cursor != "" {
		last, err := base64.RawURLEncoding.DecodeString(cursor)
		i := slices.IndexFunc(items, func(item T) bool { return key(item) == string(last) })
		if err != nil || i < 0 {
			return nil, rpcError(jsonrpc.CodeInvalidParams, "the cursor is not from this list, or the list has changed; list again without a cursor")
		}
		items = items[i+1:]
	}
	result := body{}
	page, size := []json.RawMessage{}, 0
	for i, item := range items {
		data, err := fastjson.Append(nil, item, 0)
		if err != nil || len(data) > maxPageBytes {
			continue
		}
		if size += len(data); size > maxPageBytes || len(page) == maxPageItems {
			result["nextCursor"] = base64.RawURLEncoding.EncodeToString([]byte(key(items[i-1])))
			break
		}
		page = append(page, data)
	}
	result[member] = page
	return x.reply(x.uncached(result))
}
