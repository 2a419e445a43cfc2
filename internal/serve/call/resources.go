package call

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sync/errgroup"

	"github.com/mcprun/mcprun/internal/base/apps"
	"github.com/mcprun/mcprun/internal/serve/guard"
	"github.com/mcprun/mcprun/internal/serve/lineup"
	"github.com/mcprun/mcprun/internal/serve/relay"
	"github.com/mcprun/mcprun/runtime"
)

// maxListing bounds the plugins that one resources/list starts at a time.
const maxListing = 4

// ListResources gives every plugin's resources. A plugin with templates is
// asked, since its members come and go. For the others, and for one that fails,
// the catalog answers.
func (c *Chain) ListResources(ctx context.Context, from relay.Caller) []*mcp.Resource {
	l, release := c.shared.Live.Use()
	defer release()
	lists := make([][]*mcp.Resource, len(l.Plugins))
	var group errgroup.Group
	group.SetLimit(maxListing)
	for i, p := range l.Plugins {
		for _, r := range p.Catalog.Resources {
			lists[i] = append(lists[i], &mcp.Resource{
				URI: l.ClientURI(p, r.URI), Name: r.Name, Title: r.Title, Description: r.Description, MIMEType: r.MIMEType,
			})
			_ = json.Unmarshal([]byte(r.Icons), &lists[i][len(lists[i])-1].Icons) // most have none
		}
		if p.ListsResources() {
			group.Go(func() error {
				if current, err := c.askForResources(ctx, from, l, p); err == nil {
					lists[i] = withIcons(current, lists[i])
				}
				return nil
			})
		}
	}
	_ = group.Wait() // None returns an error.
	return slices.Concat(lists...)
}

// withIcons gives resources the icons that were accepted for them.
func withIcons(resources, accepted []*mcp.Resource) []*mcp.Resource {
	icons := map[string][]mcp.Icon{}
	for _, r := range accepted {
		icons[r.URI] = r.Icons
	}
	for _, r := range resources {
		r.Icons = icons[r.URI]
	}
	return resources
}

func (c *Chain) askForResources(ctx context.Context, from relay.Caller, l *lineup.Lineup, p *lineup.Plugin) ([]*mcp.Resource, error) {
	content, err := c.passAsTool(ctx, from, l, p, guard.ListResources, struct{}{},
		func(ctx context.Context, call *runtime.Call) (links []mcp.Content, err error) {
			resources, err := p.Runner.ListResources(ctx, call)
			for _, r := range resources {
				if r != nil {
					links = append(links, &mcp.ResourceLink{
						URI: r.URI, Name: r.Name, Title: r.Title, Description: r.Description, MIMEType: r.MIMEType, Size: &r.Size,
					})
				}
			}
			return links, err
		})
	var resources []*mcp.Resource
	for _, block := range content {
		if r, ok := block.(*mcp.ResourceLink); ok {
			resources = append(resources, &mcp.Resource{
				URI: r.URI, Name: r.Name, Title: r.Title, Description: r.Description, MIMEType: r.MIMEType, Size: *r.Size,
			})
		}
	}
	return resources, err
}

// ReadResource reads the resource that clients know by uri.
func (c *Chain) ReadResource(ctx context.Context, from relay.Caller, uri string) ([]*mcp.ResourceContents, error) {
	l, release := c.shared.Live.Use()
	defer release()
	p, own := l.Resource(uri)
	if p == nil {
		return nil, noResource(uri)
	}
	if page := p.Catalog.Page(own); page != nil {
		return []*mcp.ResourceContents{{URI: uri, MIMEType: page.MIMEType, Text: page.Text, Meta: apps.Own(page.Meta)}}, nil
	}
	content, err := c.passAsTool(ctx, from, l, p, guard.ReadResource, map[string]string{"uri": own},
		func(ctx context.Context, call *runtime.Call) (content []mcp.Content, err error) {
			result, err := p.Runner.ReadResource(ctx, call, own)
			if err != nil {
				return nil, err
			}
			for _, contents := range result.Contents {
				content = append(content, &mcp.EmbeddedResource{Resource: contents})
			}
			return content, nil
		})
	if saysNotFound(err) {
		return nil, &NotFoundError{err}
	}
	var all []*mcp.ResourceContents
	for _, block := range content {
		if embedded, ok := block.(*mcp.EmbeddedResource); ok {
			if embedded.Resource.URI == l.ClientURI(p, own) {
				embedded.Resource.URI = uri // as it was asked for, with or without the prefix
			}
			all = append(all, embedded.Resource)
		}
	}
	return all, err
}

// saysNotFound knows our SDKs' words, and the codes of servers on other SDKs.
func saysNotFound(err error) bool {
	failure, ok := errors.AsType[*runtime.Failure](err)
	return ok && (failure.Code == -32002 || failure.Code == -32602 || strings.HasPrefix(failure.Message, "resource not found"))
}

// Subscribe tells a plugin that a client starts or stops following a resource.
func (c *Chain) Subscribe(ctx context.Context, from relay.Caller, uri string, follow bool) error {
	l, release := c.shared.Live.Use()
	defer release()
	p, own := l.Resource(uri)
	if p == nil {
		return noResource(uri)
	}
	method := guard.Unsubscribe
	if follow {
		method = guard.Subscribe
	}
	_, err := c.passAsTool(ctx, from, l, p, method, map[string]string{"uri": own},
		func(ctx context.Context, call *runtime.Call) ([]mcp.Content, error) {
			return nil, p.Runner.Subscribe(ctx, call, own, follow)
		})
	return err
}

func noResource(uri string) error {
	return &NotFoundError{fmt.Errorf("resource not found: no plugin offers %.200q; take a URI from resources/list or resources/templates/list", uri)}
}
