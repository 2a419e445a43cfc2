package guard

import (
	"context"
	"encoding/json"
	"fmt"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/engine/admit/wasmtest"
	"github.com/mcprun/mcprun/internal/serve/lineup"
	"github.com/mcprun/mcprun/internal/serve/output"
	"github.com/mcprun/mcprun/internal/serve/relay"
	"github.com/mcprun/mcprun/internal/state/pack"
	"github.com/mcprun/mcprun/internal/state/policy"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/internal/testkit"
	"github.com/mcprun/mcprun/manifest"
	"github.com/mcprun/mcprun/runtime"
)

// A fixture is an installed plugin whose calls end in a function of the test's.
// It is also the client, whose user answers with choice.
type fixture struct {
	*testing.T
	store  *store.Store
	shared *Shared

	ran       []string // the arguments of each call that passed the guard
	plugin    Next     // by default, it answers "done"
	choice    string
	questions []string
	onAsk     func()
}

func newFixture(t *testing.T, config string) *fixture {
	f := &fixture{T: t, store: store.Open(t.TempDir())}
	const text = `name = 'p'
version = '1.0.0'
abi = 'command'
secrets.key = { for = ['https://example.com'], header = 'X-Key: {}' }
capabilities.http = ['GET https://example.com']
tools = [{ name = 'read', risk = 'read' }, { name = 'write', risk = 'write' }, { name = 'wipe', risk = 'destructive' }]`
	pkg, err := pack.New(pack.Files{pack.ManifestFile: []byte(text), "plugin.wasm": wasmtest.Saying("word")})
	f.must(err)
	catalog, err := pkg.Manifest.Catalog()
	f.must(err)
	for i := range catalog.Tools {
		catalog.Tools[i].InputSchema = json.RawMessage(`{"type":"object","properties":{"dryRun":{"type":"boolean"}}}`)
	}
	f.must(pkg.SetCatalog(catalog))
	f.must(f.store.Install("p", pkg, func(*store.Record) (*store.Record, error) {
		return &store.Record{Grant: manifest.Grant{Accepted: pkg.Manifest.Capabilities}}, nil
	}))
	testkit.WriteFile(t, f.store.ConfigPath(), config)
	rt := runtime.New(runtime.Options{})
	t.Cleanup(rt.Close)
	live, err := lineup.Open(lineup.Options{Scope: policy.Scope{User: f.store}, Runtime: rt})
	f.must(err)
	f.shared = &Shared{Live: live}
	f.returns(output.Text("done"), nil)
	return f
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) returns(result *mcp.CallToolResult, err error) {
	f.plugin = func(context.Context, *Request) (*mcp.CallToolResult, error) { return result, err }
}

func (f *fixture) request(tool, args string) *Request {
	l := f.shared.Live.Current()
	return &Request{
		Shared: f.shared, Caller: relay.Caller{Client: f}, Method: CallTool, Lineup: l,
		Tool: l.Tool("p_" + tool), Args: json.RawMessage(args), Gates: new(hostfuncs.Call),
	}
}

// expect passes r through one guard, and checks whether it ran and what came back.
func (f *fixture) expect(g Guard, r *Request, runs bool, want ...string) (text string) {
	f.Helper()
	before := len(f.ran)
	result, err := g(context.Background(), r, func(ctx context.Context, r *Request) (*mcp.CallToolResult, error) {
		f.ran = append(f.ran, string(r.Args))
		return f.plugin(ctx, r)
	})
	if text = fmt.Sprint(err); err == nil {
		text = string(output.Encode(result))
	}
	if ran := len(f.ran) > before; ran != runs {
		f.Fatalf("%s %s: ran is %v, with %s", r.Tool.Name, r.Args, ran, text)
	}
	testkit.Contains(f, text, want...)
	return text
}

func (f *fixture) Can(string) bool                    { return f.choice != "" }
func (f *fixture) Notify(context.Context, mcp.Params) {}

func (f *fixture) Ask(_ context.Context, questions map[string]relay.Question) (map[string]json.RawMessage, error) {
	if f.questions = append(f.questions, string(questions["mcprun"].Params)); f.onAsk != nil {
		f.onAsk()
	}
	return map[string]json.RawMessage{"mcprun": json.RawMessage(`{"action":"accept","content":{"choice":"` + f.choice + `"}}`)}, nil
}
