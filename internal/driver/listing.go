package driver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/mcprun/mcprun/internal/base/apps"
	"github.com/mcprun/mcprun/internal/base/dialect"
	"github.com/mcprun/mcprun/internal/engine/sandbox"
	"github.com/mcprun/mcprun/manifest"
)

// maxPages ends a listing whose cursor never does.
const maxPages = 100

// An Exchange makes one request, as a Session does.
type Exchange func(ctx context.Context, method string, params json.RawMessage) (*Reply, error)

// List gathers every page of a listing, whose items are under key. A plugin
// that lacks the method has an empty one.
func List[T any](ctx context.Context, exchange Exchange, method, key string) ([]T, error) {
	var all []T
	params, size := map[string]string{}, 0
	for range maxPages {
		var page map[string]json.RawMessage
		r, err := exchange(ctx, method, sandbox.JSON(params))
		if err == nil {
			err = r.Decode(&page)
		}
		if IsUnsupported(err) {
			return all, nil
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", method, err)
		}
		if size += len(r.JSON); size > sandbox.MaxOutput {
			return nil, sandbox.OutputLimit()
		}
		var items []json.RawMessage
		if err := json.Unmarshal(page[key], &items); err != nil && page[key] != nil {
			return nil, fmt.Errorf("%s: %w", method, Malformed(err))
		}
		if len(all)+len(items) > MaxBlocks {
			return nil, Malformed(errors.New("it has too many parts"))
		}
		for _, data := range items {
			var item T
			if err := lenient(json.Unmarshal(data, &item)); err != nil {
				return nil, fmt.Errorf("%s: %w", method, Malformed(err))
			}
			all = append(all, item)
		}
		var cursor string
		if json.Unmarshal(page["nextCursor"], &cursor) != nil || cursor == "" || r.LastPage {
			return all, nil
		}
		params["cursor"] = cursor
	}
	return nil, fmt.Errorf("%s: the list has more than %d pages", method, maxPages)
}

// Tools is List for tools.
func Tools(ctx context.Context, exchange Exchange) ([]manifest.Tool, error) {
	listed, err := List[ListedTool](ctx, exchange, ListTools, "tools")
	if err != nil {
		return nil, err
	}
	tools := make([]manifest.Tool, len(listed))
	for i, l := range listed {
		tools[i] = l.Tool()
	}
	return tools, nil
}

// A ListedTool is a tool as MCP lists it. Our SDKs add in _meta what
// annotations cannot say.
type ListedTool struct {
	Name         string          `json:"name"`
	Title        string          `json:"title"`
	Description  string          `json:"description"`
	InputSchema  json.RawMessage `json:"inputSchema"`
	OutputSchema json.RawMessage `json:"outputSchema"`
	Annotations  any             `json:"annotations"`
	Icons        manifest.Icons  `json:"icons"`
	Meta         listedMeta      `json:"_meta"`
}

type listedMeta struct {
	Risk        manifest.Risk `json:"mcprun/risk"`
	Dedupe      bool          `json:"mcprun/dedupe"`
	WritesFiles bool          `json:"mcprun/writesFiles"`
	all         apps.Meta
}

func (m *listedMeta) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &m.all) != nil {
		return nil //nolint:nilerr // What is no object is as if left out.
	}
	type members listedMeta
	return lenient(json.Unmarshal(data, (*members)(m)))
}

// lenient takes a member of the wrong type as if it were left out.
func lenient(err error) error {
	if errors.As(err, new(*json.UnmarshalTypeError)) {
		return nil
	}
	return err
}

// Tool returns l as a catalog keeps it.
func (l ListedTool) Tool() manifest.Tool {
	hints, _ := l.Annotations.(map[string]any)
	t := manifest.Tool{
		Name: l.Name, Title: l.Title, Description: l.Description, Risk: l.Meta.Risk,
		Idempotent: hints["idempotentHint"] == true, Dedupe: l.Meta.Dedupe, WritesFiles: l.Meta.WritesFiles,
		Icons: l.Icons, Meta: apps.Own(l.Meta.all),
	}
	t.Additive = l.Meta.Risk == manifest.RiskWrite || hints["destructiveHint"] == false
	if t.Title == "" {
		t.Title, _ = hints["title"].(string)
	}
	switch {
	case t.Risk != 0:
	case hints["readOnlyHint"] == true:
		t.Risk = manifest.RiskRead
	case hints["destructiveHint"] == true:
		t.Risk = manifest.RiskDestructive
	default:
		t.Risk = manifest.RiskWrite
	}
	if string(l.OutputSchema) != "null" {
		t.OutputSchema = l.OutputSchema
	}
	// Hosts insist on both keys, and some servers leave them out.
	schema := map[string]json.RawMessage{"type": []byte(`"object"`), "properties": []byte("{}")}
	var given map[string]json.RawMessage
	if json.Unmarshal(l.InputSchema, &given) != nil {
		_ = json.Unmarshal(dialect.Standard(l.InputSchema), &given) // what it cannot read takes any arguments
	}
	for key, value := range given {
		if string(value) != "null" {
			schema[key] = value
		}
	}
	t.InputSchema = sandbox.JSON(schema)
	return t
}
