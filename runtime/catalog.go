package runtime

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/driver"
	"github.com/mcprun/mcprun/manifest"
)

// Catalog returns what the plugin offers, checked. A module is asked in an
// instance of its own that has the settings, but no grant, secret or storage.
func (p *Plugin) Catalog(ctx context.Context) (*manifest.Catalog, error) {
	m := p.spec.Manifest
	if p.invalid != nil {
		return nil, p.invalid
	}
	asked, isRemote := p, m.ABI.Traits().Remote
	if !isRemote { // which cannot be reached without its grant
		access, err := manifest.Intersect(m, manifest.Grant{Settings: p.spec.Access.Settings()})
		if err != nil {
			return nil, err
		}
		spec := p.spec
		spec.Access, spec.Storage, spec.Secrets, spec.Catalog = access, "", nil, nil
		asked = p.runtime.Plugin(spec)
		defer asked.Close()
	}
	c, err := asked.readCatalog(ctx, nil)
	if err != nil {
		return nil, err
	}
	if c.Empty() && len(c.LeftOut) > 0 {
		return nil, fmt.Errorf("nothing that it offers can be used: %s", c.LeftOut[0])
	} else if c.Empty() && isRemote {
		return nil, errors.New("the server offers no tools, prompts or resources")
	} else if c.Empty() {
		return nil, fmt.Errorf("the plugin offers no tools, prompts or resources: is abi = %q right for this module?", m.ABI)
	}
	return c, m.CheckCatalog(c)
}

// CatalogAsGranted is Catalog for a server that needs its grant or its secrets in
// order to list. It asks the plugin as it is, in the setting of call, and the
// catalog may be empty.
func (p *Plugin) CatalogAsGranted(ctx context.Context, call *Call) (*manifest.Catalog, error) {
	c, err := p.readCatalog(ctx, call)
	if err != nil {
		return nil, err
	}
	return c, p.spec.Manifest.CheckCatalog(c)
}

func (p *Plugin) readCatalog(ctx context.Context, call *Call) (*manifest.Catalog, error) {
	// A session that opens shows that the module fits its ABI, whoever lists the tools.
	var about struct{ Instructions string }
	if _, err := p.request(ctx, call, driver.Discover, object{}, &about); err != nil && !driver.IsUnsupported(err) {
		return nil, err
	}
	if p.spec.Manifest.DeclaresTools() {
		return p.spec.Manifest.Catalog()
	}
	c := &manifest.Catalog{Instructions: about.Instructions}
	var err error
	if c.Tools, err = p.ListTools(ctx, call); err != nil {
		return nil, err
	}
	// An author is told of each fault. A user who installs someone else's server gets the rest of it.
	m := p.spec.Manifest
	lenient := m.ABI.Traits().Server || m.ABI.Traits().Remote || m.Foreign
	excuse := func(what string, err error) error {
		if err == nil || !lenient || len(c.Tools) == 0 || ctx.Err() != nil {
			return err
		}
		c.LeftOut = append(c.LeftOut, fmt.Sprintf("its %s: %.200s", what, p.Scrub(err.Error())))
		return nil
	}
	if c.Prompts, err = p.ListPrompts(ctx, call); excuse("prompts", err) != nil {
		return nil, err
	}
	if c.Templates, err = list[manifest.Template](ctx, p.exchange(call), driver.ListTemplates, "resourceTemplates"); excuse("resource templates", err) != nil {
		return nil, err
	}
	// Listing resources may need the grant, and may fail without it.
	c.Resources, err = list[manifest.Resource](ctx, p.exchange(call), driver.ListResources, "resources")
	if !errors.As(err, new(*Failure)) && excuse("resources", err) != nil {
		return nil, err
	}
	if lenient {
		leaveOutFaulty(m, c)
	}
	return c, p.readPages(ctx, call, c)
}

// leaveOutFaulty takes from c each entry that would make m.CheckCatalog refuse all of it.
func leaveOutFaulty(m *manifest.Manifest, c *manifest.Catalog) {
	seen := map[string]bool{}
	faulty := func(kind, name string, alone manifest.Catalog) bool {
		err, key := m.CheckCatalog(&alone), kind+manifest.ClientName(m.Name, name)
		if err == nil && seen[key] {
			err = fmt.Errorf("a second %s named %.80q", kind, name)
		}
		if seen[key] = seen[key] || err == nil; err != nil {
			c.LeftOut = append(c.LeftOut, fmt.Sprintf("%.300s", err))
		}
		return err != nil
	}
	c.Tools = slices.DeleteFunc(c.Tools, func(t manifest.Tool) bool { return faulty("tool", t.Name, manifest.Catalog{Tools: []manifest.Tool{t}}) })
	c.Prompts = slices.DeleteFunc(c.Prompts, func(p manifest.Prompt) bool {
		return faulty("prompt", p.Name, manifest.Catalog{Prompts: []manifest.Prompt{p}})
	})
	c.Resources = slices.DeleteFunc(c.Resources, func(r manifest.Resource) bool { return r.URI == "" })
	c.Templates = slices.DeleteFunc(c.Templates, func(t manifest.Template) bool { return t.URITemplate == "" })
}

// ListTools asks the running plugin for its tools. They may differ from the
// catalog that the user accepted, and must not be offered in its place.
func (p *Plugin) ListTools(ctx context.Context, call *Call) ([]manifest.Tool, error) {
	tools, err := driver.Tools(ctx, p.exchange(call))
	return tools, export(err)
}

func list[T any](ctx context.Context, exchange driver.Exchange, method, key string) ([]T, error) {
	items, err := driver.List[T](ctx, exchange, method, key)
	return items, export(err)
}

// ListPrompts is ListTools for prompts.
func (p *Plugin) ListPrompts(ctx context.Context, call *Call) ([]manifest.Prompt, error) {
	return list[manifest.Prompt](ctx, p.exchange(call), driver.ListPrompts, "prompts")
}

// ListResources asks the running plugin for the resources that it has now.
func (p *Plugin) ListResources(ctx context.Context, call *Call) ([]*mcp.Resource, error) {
	listed, err := list[block](ctx, p.exchange(call), driver.ListResources, "resources")
	if err != nil {
		return nil, err
	}
	return convert(listed, func(b block) (*mcp.Resource, error) {
		r := &mcp.Resource{URI: b.URI, Name: b.Name, Title: b.Title, Description: b.Description, MIMEType: b.MIMEType}
		if b.Size != nil {
			r.Size = *b.Size
		}
		return r, nil
	})
}

// UnratedTools names the tools for which the running plugin states no risk, in
// our terms or by annotations. The catalog has them at level write.
func (p *Plugin) UnratedTools(ctx context.Context) ([]string, error) {
	listed, err := list[driver.ListedTool](ctx, p.exchange(nil), driver.ListTools, "tools")
	var names []string
	for _, tool := range listed {
		hints, _ := tool.Annotations.(object)
		if tool.Meta.Risk == 0 && hints["readOnlyHint"] == nil && hints["destructiveHint"] == nil {
			names = append(names, tool.Name)
		}
	}
	return names, err
}
