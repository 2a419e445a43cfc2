package author

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/base/schema"
	"github.com/mcprun/mcprun/internal/base/textfile"
	"github.com/mcprun/mcprun/internal/manage/sandbox"
	"github.com/mcprun/mcprun/internal/state/pack"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
	"github.com/mcprun/mcprun/runtime"
)

// A Replay makes recorded calls in the real sandbox, one after another in one
// instance. The plugin gets what its manifest declares, but only copies of files
// in its own folder, an empty storage and no network, so testing a stranger's
// plugin gives it nothing of the user's.
type Replay struct {
	pkg     *pack.Package
	root    *os.Root
	scratch string
	world   *cannedWorld
	runtime *runtime.Runtime
	plugin  *runtime.Plugin
}

// An Outcome is how one recorded call went.
type Outcome struct {
	// Problems is empty if the call did as recorded.
	Problems []string
	Denials  []*hostfuncs.Denial
}

// NewReplay prepares the package built from dir. It replaces the network in options.
func NewReplay(options runtime.Options, dir string, pkg *pack.Package, suite *Suite) (_ *Replay, err error) {
	r := &Replay{pkg: pkg}
	if r.root, err = os.OpenRoot(dir); err != nil {
		return nil, err
	}
	r.world = &cannedWorld{folder: r.root.FS()}
	options.Network = r.world.network()
	r.runtime = runtime.New(options)
	if r.scratch, err = os.MkdirTemp("", "mcprun-test-"); err == nil {
		err = r.start(spec(dir, pkg), suite)
	}
	if err != nil {
		r.Close()
		return nil, fmt.Errorf("%s: %w", TestFile, err)
	}
	return r, nil
}

func (r *Replay) start(s runtime.Spec, suite *Suite) (err error) {
	grant := s.Manifest.Consent()
	grant.Settings, grant.Accepted.Env = suite.Config, nil
	for i, entry := range slices.Concat(suite.Read, suite.Write) {
		copied, err := r.copyFixture(entry, strconv.Itoa(i), i >= len(suite.Read))
		if err != nil {
			return fmt.Errorf("cannot grant %q, which must be a folder or file inside the plugin's: %w", entry, err)
		}
		grant.Paths = append(grant.Paths, copied)
	}
	if err := s.Manifest.Covers(grant); err != nil {
		return err
	}
	// A recorded address is the author's own word, as a user's rule for a private one would be.
	for _, recorded := range suite.Calls {
		for _, e := range recorded.HTTP {
			_, address, _ := e.target() // checked when the file was read
			if rule, err := manifest.ParseHTTPRule(address.Scheme + "://" + address.Host); err == nil {
				grant.HTTP = append(grant.HTTP, rule.String())
			}
		}
	}
	if s.Access, err = (&store.Plugin{Manifest: s.Manifest, Record: store.Record{Grant: grant}}).Access(); err != nil {
		return err
	}
	values := map[string]string{}
	for key, secret := range s.Manifest.Secrets {
		if !secret.Optional {
			values[key] = "test-" + key
		}
	}
	maps.Copy(values, suite.Secrets)
	if err := CheckSecrets(s.Manifest, values); err != nil {
		return err
	}
	s.Secrets = sandbox.GivenSecrets(s.Access, values)
	if s.Manifest.Capabilities.Storage {
		s.Storage = filepath.Join(r.scratch, "storage")
	}
	r.plugin = r.runtime.Plugin(s)
	return nil
}

func localPath(name string) string { return path.Clean(strings.ReplaceAll(name, `\`, "/")) }

// copyFixture grants a copy of PATH[::GUEST], by default at /PATH, so that results
// are the same on every machine and a write spoils no later run.
func (r *Replay) copyFixture(entry, slot string, write bool) (grant manifest.PathGrant, err error) {
	name, guest, mapped := strings.Cut(entry, "::")
	if name = localPath(name); !mapped {
		guest = "/" + name
	}
	target := filepath.Join(r.scratch, slot, path.Base(name))
	info, err := fs.Stat(r.root.FS(), name)
	if err != nil {
		return grant, err
	}
	if info.IsDir() {
		folder, _ := fs.Sub(r.root.FS(), name) // Stat accepted the name
		err = os.CopyFS(target, folder)
	} else if data, readErr := r.root.ReadFile(name); readErr == nil {
		err = writeTree(filepath.Dir(target), map[string][]byte{path.Base(name): data})
	} else {
		err = readErr
	}
	if err != nil {
		return grant, err
	}
	return manifest.ParsePathGrant(target+"::"+guest, write)
}

// Close removes the copies and the storage.
func (r *Replay) Close() {
	r.runtime.Close()
	_ = r.root.Close()
	_ = os.RemoveAll(r.scratch)
}

// Run makes one call, at its tool's risk level. Nobody is asked to confirm it.
func (r *Replay) Run(ctx context.Context, recorded RecordedCall) Outcome {
	tool, err := r.tool(recorded.Tool)
	if err != nil {
		return Outcome{Problems: []string{err.Error()}}
	}
	r.world.begin(recorded)
	gates := &hostfuncs.Call{Risk: tool.Risk}
	result, err := r.call(ctx, tool, recorded.Args, gates)
	got := answer{failed: err != nil || result.IsError, denials: gates.Denials()}
	if err != nil {
		got.text = err.Error()
	} else {
		got.read(result)
	}
	got.text = r.plugin.Scrub(got.text)
	return Outcome{append(r.world.end(), recorded.compare(got)...), got.denials}
}

// tool takes the plugin's own name for a tool, or the client's.
func (r *Replay) tool(name string) (*manifest.Tool, error) {
	var names []string
	for _, tool := range r.pkg.Catalog.Tools {
		if tool.Name == name || manifest.ClientName(r.pkg.Manifest.Name, tool.Name) == name {
			return &tool, nil
		}
		names = append(names, tool.Name)
	}
	return nil, textfile.Unknown("tool", name, names)
}

func (r *Replay) call(ctx context.Context, tool *manifest.Tool, args map[string]any, gates *hostfuncs.Call) (*mcp.CallToolResult, error) {
	if args == nil {
		args = map[string]any{}
	}
	input := schema.Compile(tool.InputSchema)
	arguments, err := json.Marshal(args)
	if err == nil {
		arguments, _, err = input.Repair(arguments)
	}
	if err == nil {
		err = input.CheckJSON(ctx, arguments)
	}
	if err != nil {
		return nil, fmt.Errorf("invalid arguments: %w", err)
	}
	result, err := r.plugin.CallTool(ctx, &runtime.Call{Gates: gates, Client: r.world, Strict: true}, tool.Name, arguments)
	if err != nil || result.IsError || tool.OutputSchema == nil {
		return result, err
	}
	structured, ok := result.StructuredContent.(json.RawMessage)
	if !ok {
		return nil, errors.New("the tool has an output schema, but returned no structured content")
	}
	if err := schema.Compile(tool.OutputSchema).CheckJSON(ctx, structured); err != nil {
		return nil, fmt.Errorf("the result breaks the tool's output schema: %w", err)
	}
	return result, nil
}
