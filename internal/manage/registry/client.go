package registry

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/mcprun/mcprun/internal/state/pack"
)

// Official is the registry that is used unless config.toml names others.
const Official = "https://registry.modelcontextprotocol.io"

const (
	// patience is how long one registry may take for one search or entry.
	patience = 15 * time.Second
	// pageSize is the most that the official registry gives.
	pageSize = 100
	// maxPages ends a list that has no end. It is far more than a person reads.
	maxPages = 10
	// maxAnswer is a page of entries of 80 KiB each.
	maxAnswer = 8 << 20
)

// ErrNotListed is a registry's answer that it has no such entry.
var ErrNotListed = errors.New("it has no such entry")

// A Registry is one that speaks version 0.1 of the API.
type Registry struct {
	URL    string
	Client *http.Client
}

// Host is what messages call r.
func (r Registry) Host() string {
	if address, err := url.Parse(r.URL); err == nil {
		return address.Host
	}
	return "the registry"
}

// Entry returns a version of an entry, or with "", the latest.
func (r Registry) Entry(ctx context.Context, name, version string) (*Entry, error) {
	ctx, cancel := withPatience(ctx)
	defer cancel()
	// PathEscape leaves a + as it is, and the API wants it escaped.
	data, err := r.get(ctx, "/"+url.PathEscape(name)+"/versions/"+strings.ReplaceAll(url.PathEscape(cmp.Or(version, "latest")), "+", "%2B"))
	if err != nil {
		return nil, err
	}
	e, err := parseEntry(data)
	switch {
	case err != nil:
		return nil, err
	case e.Server.Name != name || version != "" && e.Server.Version != version:
		return nil, fmt.Errorf("it answered with another entry, %s@%.40s", e.Server.Name, e.Server.Version)
	case e.deleted():
		return nil, errors.New("the entry has been deleted, which registries do to malware and spam too")
	}
	return e, nil
}

// A listing is the entries whose names hold a word.
type listing struct {
	Entries []*Entry `json:"entries"`
	// Cut is set if the registry had more pages, and Unreadable counts the entries that are left out as malformed.
	Cut        bool `json:"cut,omitempty"`
	Unreadable int  `json:"unreadable,omitempty"`
}

func (r Registry) list(ctx context.Context, word string) (l listing, _ error) {
	query := url.Values{"search": {word}, "version": {"latest"}, "limit": {strconv.Itoa(pageSize)}}
	seen := map[string]bool{}
	for range maxPages {
		data, err := r.get(ctx, "?"+query.Encode())
		if errors.Is(err, ErrNotListed) {
			return l, errors.New("it has no list of servers: check its address under registries in config.toml")
		} else if err != nil {
			return l, err
		}
		cursor, err := l.addPage(data)
		if err != nil || cursor == "" {
			return l, err
		} else if seen[cursor] {
			return l, errors.New("its pages go round in a circle")
		}
		seen[cursor] = true
		query.Set("cursor", cursor)
	}
	l.Cut = true
	return l, nil
}

func (l *listing) addPage(data []byte) (cursor string, _ error) {
	var page struct {
		Servers  json.RawMessage
		Metadata struct{ NextCursor string }
	}
	var servers []json.RawMessage
	if json.Unmarshal(data, &page) != nil || json.Unmarshal(page.Servers, &servers) != nil {
		return "", errors.New("its answer is not a list of servers")
	}
	for _, server := range servers {
		if e, err := parseEntry(server); err != nil {
			l.Unreadable++
		} else if latest := e.Meta.Official.IsLatest; !e.deleted() && (latest == nil || *latest) {
			l.Entries = append(l.Entries, e)
		}
	}
	return page.Metadata.NextCursor, nil
}

func withPatience(ctx context.Context) (context.Context, func()) {
	return context.WithTimeoutCause(ctx, patience, fmt.Errorf("it did not answer within %s", patience))
}

func (r Registry) get(ctx context.Context, rest string) (data []byte, err error) {
	defer func() {
		if failed, ok := errors.AsType[*url.Error](err); ok {
			err = fmt.Errorf("it cannot be reached: %w", failed.Err)
		}
		if err != nil {
			err = cmp.Or(context.Cause(ctx), err)
		}
	}()
	base := strings.TrimSuffix(strings.TrimSuffix(strings.TrimRight(r.URL, "/"), "/servers"), "/v0.1")
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, base+"/v0.1/servers"+rest, nil)
	if err != nil {
		return nil, err
	}
	req.Header.Set("Accept", "application/json")
	resp, err := r.Client.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	switch resp.StatusCode {
	case http.StatusOK:
		return pack.ReadAll(resp.Body, "its answer", resp.ContentLength, maxAnswer)
	case http.StatusNotFound:
		return nil, ErrNotListed
	case http.StatusTooManyRequests:
		if seconds, err := strconv.Atoi(resp.Header.Get("Retry-After")); err == nil {
			return nil, fmt.Errorf("it is limiting the rate of requests: try again in %d s", seconds)
		}
		return nil, errors.New("it is limiting the rate of requests: try again later")
	}
	return nil, fmt.Errorf("it answered %d %s", resp.StatusCode, http.StatusText(resp.StatusCode))
}
