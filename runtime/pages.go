package runtime

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/apps"
	"github.com/mcprun/mcprun/internal/driver"
	"github.com/mcprun/mcprun/manifest"
)

const (
	// maxPageSize lets a page fit a message to the client, escapes and all.
	maxPageSize = 5 << 20
	// maxPagesSize lets all of a plugin's pages fit its catalog.
	maxPagesSize = 10 << 20
	// maxPages bounds the requests of one listing.
	maxPages = 100
)

// readPages adds to c the pages of the plugin's MCP Apps. One that cannot be
// read is left out, and its tools work without it.
func (p *Plugin) readPages(ctx context.Context, call *Call, c *manifest.Catalog) error {
	var uris []string
	for _, t := range c.Tools {
		uris = append(uris, apps.Pages(t.Meta)...)
	}
	for _, r := range c.Resources {
		if strings.HasPrefix(r.URI, apps.Scheme) && strings.HasPrefix(r.MIMEType, "text/html") {
			uris = append(uris, r.URI)
		}
	}
	if len(uris) == 0 {
		return nil
	}
	// A page's sites may stand in the list, whose failure was dealt with before.
	listed, _ := list[manifest.Page](ctx, p.exchange(call), driver.ListResources, "resources")
	slices.Sort(uris)
	room := maxPagesSize
	for i, uri := range slices.Compact(uris) {
		if i == maxPages {
			c.LeftOut = append(c.LeftOut, fmt.Sprintf("its pages after the first %d", maxPages))
			break
		}
		page, err := p.readPage(ctx, call, uri, (&manifest.Catalog{Pages: listed}).Page(uri))
		if err == nil && len(page.Text) > min(room, maxPageSize) {
			err = fmt.Errorf("a page may take %d MiB, and all of them %d MiB", maxPageSize>>20, maxPagesSize>>20)
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		} else if err != nil {
			c.LeftOut = append(c.LeftOut, fmt.Sprintf("its page %.80q: %.200s", uri, p.Scrub(err.Error())))
			continue
		}
		c.Pages, room = append(c.Pages, page), room-len(page.Text)
	}
	return nil
}

func (p *Plugin) readPage(ctx context.Context, call *Call, uri string, listed *manifest.Page) (manifest.Page, error) {
	result, err := p.ReadResource(ctx, call, uri)
	if err != nil {
		return manifest.Page{}, err
	} else if len(result.Contents) == 0 {
		return manifest.Page{}, errors.New("it is empty")
	}
	read := result.Contents[0]
	page := manifest.Page{URI: uri, MIMEType: cmp.Or(read.MIMEType, apps.MIMEType), Meta: apps.Own(read.Meta)}
	if page.Meta["ui"] == nil && listed != nil && listed.Meta != nil {
		page.Meta = apps.Own(listed.Meta)
	}
	page.Text = p.Scrub(read.Text + strings.ToValidUTF8(string(read.Blob), "\uFFFD"))
	return page, nil
}
