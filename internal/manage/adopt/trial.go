package adopt

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/manage/jsbuild"
	"github.com/mcprun/mcprun/internal/manage/sandbox"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
	"github.com/mcprun/mcprun/runtime"
)

// Code shows what a server could do, and bundles hold much that never runs. So
// each tool is called once with made-up arguments, where it can reach nothing,
// and the gates' denials show what it does.

const (
	maxTried = 64
	// trialTime bounds all calls together, and callTime one that waits to try again.
	trialTime, callTime = 10 * time.Second, 3 * time.Second
	// maxStopped is how many calls may be cut short, each of which costs a new start.
	maxStopped = 2
	// madeUpKey passes the commonest checks of a key's form, so that a tool goes on to use it.
	madeUpKey = "sk_madeUp0123456789.madeUp0123456789.madeUp0123456789"
)

// An outcome is what came of a call to a tool, or with no tool, of starting the server.
type outcome struct {
	tool    manifest.Tool
	failed  bool
	text    string
	denials []*hostfuncs.Denial
}

// Try starts the server p, which declares no secrets, and calls its tools. It gets
// made-up values for secrets and for the credentials that it seems to lack. same
// reports that there were none, so that the listing is also the real server's.
func (s *Server) Try(ctx context.Context, probe *sandbox.Probe, p store.Plugin, secrets []string) (_ sandbox.Listing, same bool) {
	s.guessed = lists.Filter(s.Unset(), jsbuild.IsSecret)
	settings := map[string]string{}
	for _, name := range slices.Concat(secrets, s.guessed) {
		settings[name] = s.madeUp(name)
	}
	same = len(settings) == 0
	maps.Copy(settings, s.Grant.Settings)
	p.Grant.Settings = settings
	listing := s.List(ctx, probe, p)
	if listing.Err != nil || len(listing.Catalog.Tools) == 0 {
		s.guessed = nil
	}
	return listing, same
}

// List asks the server p for its tools with no grant, and calls them unless Try got to do so.
func (s *Server) List(ctx context.Context, probe *sandbox.Probe, p store.Plugin) sandbox.Listing {
	listing := probe.ListBare(ctx, p, func(runner *runtime.Plugin, c *manifest.Catalog) {
		if !slices.ContainsFunc(s.outcomes, func(o outcome) bool { return o.tool.Name != "" }) {
			s.callTools(ctx, runner, c.Tools)
		}
	})
	s.outcomes = append(s.outcomes, outcome{denials: listing.Denials})
	return listing
}

// madeUp returns a value for a secret. Given no address, a database's client would try its default host.
func (s *Server) madeUp(secret string) string {
	if !databaseAddress().MatchString(secret) {
		return madeUpKey
	}
	scheme := "postgres"
	for _, name := range []string{"mysql", "mongodb", "redis"} {
		if jsbuild.ServicePorts[name] == s.Survey.Port {
			scheme = name
		}
	}
	return scheme + "://ana:word@" + sampleHost + ":1/data"
}

func (s *Server) callTools(ctx context.Context, runner *runtime.Plugin, tools []manifest.Tool) {
	// A long list is sampled from end to end, since its tools come in groups.
	end, step, stopped := time.Now().Add(trialTime), len(tools)/maxTried+1, 0
	for i := 0; i < len(tools) && stopped < maxStopped && time.Now().Before(end) && ctx.Err() == nil; i += step {
		limited, cancel := context.WithTimeout(ctx, callTime)
		gates := &hostfuncs.Call{Risk: manifest.RiskWrite}
		result, err := runner.CallTool(limited, &runtime.Call{Gates: gates}, tools[i].Name, sampleArguments(tools[i].InputSchema))
		if limited.Err() != nil {
			stopped++
		}
		cancel()
		o := outcome{tool: tools[i], failed: err != nil || result.IsError, denials: gates.Denials()}
		if err != nil {
			o.text = err.Error()
		} else if len(result.Content) > 0 {
			text, _ := result.Content[0].(*mcp.TextContent)
			o.text = cmp.Or(text, new(mcp.TextContent)).Text
		}
		o.text = o.text[:min(len(o.text), maxSaid)]
		s.outcomes = append(s.outcomes, o)
	}
}
