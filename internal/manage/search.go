package manage

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/mcprun/mcprun/internal/manage/native"
	"github.com/mcprun/mcprun/internal/manage/registry"
	"github.com/mcprun/mcprun/internal/manage/source"
	"github.com/mcprun/mcprun/internal/state/managed"
	"github.com/mcprun/mcprun/internal/state/store"
)

// A Hit is a plugin that a search found. Its text is its author's, not yet safe to show.
type Hit struct {
	Name        string `json:"name"`
	Version     string `json:"version"`
	Description string `json:"description"`
	// Source is what install takes.
	Source string `json:"source"`
	// Registry is the address of the one that lists it, or "" for a bundled plugin.
	Registry   string `json:"registry,omitempty"`
	Repository string `json:"repository,omitempty"`
	// Confinement is "wasm", "os" or "remote", or "" if it cannot run here. Runs says the same in words.
	Confinement string `json:"confinement"`
	Runs        string `json:"runs"`
	Deprecated  bool   `json:"deprecated,omitempty"`

	score int
}

// Results are those of a search, the best first.
type Results struct {
	Hits []Hit
	// Failures has one for each registry that was not heard, and Notes say what else is lacking.
	Failures []error
	Notes    []string
}

// Search looks among the bundled plugins and in the registries.
func (m *Manager) Search(ctx context.Context, text string) (*Results, error) {
	query, err := registry.ParseQuery(text)
	if err != nil {
		return nil, err
	}
	results := &Results{Hits: []Hit{}}
	for _, name := range store.BundledNames() {
		p, err := m.User.Bundled(name)
		if err != nil {
			return nil, err
		}
		results.add(bundledHit(p, query))
	}
	err = m.WithEnv(func(env *source.Env) error {
		registries, err := env.Registries()
		found := make([]registry.Found, len(registries))
		var wg sync.WaitGroup
		for i, r := range registries {
			wg.Go(func() { found[i] = r.Search(ctx, query, registry.Cache(m.User.SearchDir())) })
		}
		jail := native.Available(false)
		wg.Wait()
		for i, f := range found {
			results.addFound(registries[i], f, query, jail)
		}
		return cmp.Or(err, ctx.Err())
	})
	results.rank(query)
	return results, err
}

func (r *Results) add(h Hit) {
	if h.score > 0 {
		r.Hits = append(r.Hits, h)
	}
}

func bundledHit(p *store.Plugin, query registry.Query) Hit {
	about := []string{p.Manifest.Description}
	for _, tool := range p.Catalog.Tools {
		about = append(about, tool.Name, tool.Description)
	}
	return Hit{
		Name: p.Name, Version: p.Manifest.Version, Description: p.Manifest.Description, Source: p.Name,
		Confinement: "wasm", Runs: "in the Wasm sandbox; bundled with mcprun", score: query.Score(p.Name, strings.Join(about, " ")),
	}
}

func (r *Results) addFound(from registry.Registry, f registry.Found, query registry.Query, jail error) {
	rules, _ := managed.Current() // one that cannot be read stops the install
	if r.Notes = append(r.Notes, f.Notes...); f.Err != nil {
		r.Failures = append(r.Failures, f.Err)
	}
	earlier := map[string]bool{} // install would take these from the registry that lists them first
	for _, h := range r.Hits {
		earlier[h.Name] = true
	}
	for _, e := range f.Entries {
		s := e.Server
		// Most names start so, which would make every entry a hit for "github".
		name := strings.TrimPrefix(s.Name, "io.github.")
		if slices.ContainsFunc(query, func(word string) bool { return strings.HasPrefix(word, "io.") }) {
			name = s.Name
		}
		h := Hit{
			Name: s.Name, Version: s.Version, Description: s.Description, Source: registry.Prefix + s.Name, Registry: from.URL,
			Repository: s.Repository.URL, Deprecated: e.Deprecated(), Runs: "not here: it lists no package", score: query.Score(name+" "+s.Title, s.Description),
		}
		if ways := e.Ways(jail, rules); len(ways) > 0 && ways[0].Unusable == "" {
			h.Confinement, h.Runs = ways[0].Confinement, ways[0].How
		} else if len(ways) > 0 {
			h.Runs = "not here: it is " + ways[0].Unusable
		}
		if !earlier[h.Name] {
			r.add(h)
		}
	}
}

// rank puts first what can be used. If some hits have every word, the others are dropped.
func (r *Results) rank(query registry.Query) {
	partial := func(h Hit) bool { return !query.FitsAll(h.score) }
	if slices.ContainsFunc(r.Hits, func(h Hit) bool { return !partial(h) }) {
		r.Hits = slices.DeleteFunc(r.Hits, partial)
	}
	tier := func(h Hit) int {
		return slices.Index([]bool{h.Registry == "", h.Confinement != "" && !h.Deprecated, h.Confinement != "", true}, true)
	}
	slices.SortStableFunc(r.Hits, func(a, b Hit) int { return cmp.Or(cmp.Compare(tier(a), tier(b)), cmp.Compare(b.score, a.score)) })
}
