package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/mcprun/mcprun/internal/manage/adopt"
	"github.com/mcprun/mcprun/internal/manage/jsbuild"
	"github.com/mcprun/mcprun/internal/manage/native"
	"github.com/mcprun/mcprun/internal/state/pack"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
)

// OptionNative, with any value, runs a Node server as a process, on the user's Node.
const OptionNative = "native"

const (
	// lockFile is the file of a native server's package that pins its code.
	lockFile = "program.lock"
	// A native server's memory includes its interpreter's, and a browser's.
	nativeMemory, browserMemory = 1 << 30, 2 << 30
)

// serverOptions are those of every source whose servers come with no manifest.
func serverOptions(more ...Option) []Option {
	return append([]Option{
		{Name: optionArgs}, {Name: optionFollow}, {Name: optionResolved}, {Name: optionLimits},
		{Name: optionEnv, Usage: "give a server a variable, as `KEY=VALUE`", Check: checkVariable},
		{Name: optionPassEnv, Usage: "let a server see the variable `KEY`, as it is where mcprun runs"},
		{Name: optionSecret, Usage: "give a server the variable `KEY` as a secret that it cannot see"},
	}, more...)
}

// option returns the last value that was given for an option, or "".
func (r *Request) option(name string) string {
	if values := r.Options[name]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// wantsNative reports whether the user asked to run a Node server as a process.
func (r *Request) wantsNative() bool {
	if r.Unconfined { // which its updates keep
		r.Options[OptionNative] = []string{"true"}
	}
	return r.option(OptionNative) != ""
}

// builder settles whether the server is to be confined, and checks that it can be.
// Only the user's flag unconfines one, and an update keeps that for the same source.
func (n *npmInstall) builder() (*native.Builder, error) {
	r, st, g := n.r, n.in.Store, n.r.Grant
	r.Unconfined = !r.FromProject && (r.Unconfined || r.Updating && n.current.Unconfined())
	switch {
	case !r.Unconfined:
		if err := native.Available(len(g.Paths) > 0); err != nil {
			return nil, err
		}
	case st.ProjectDir() != "":
		return nil, errors.New("a project's plugin cannot be unconfined: install it for yourself, without --project")
	case r.Limits.Memory != 0 && !r.GrantMentioned: // an import's flag is for its other servers
		return nil, errors.New("nothing limits an unconfined server's memory: leave out either --unconfined or --memory")
	case len(g.Paths)+len(g.Deny)+len(g.HTTP)+len(g.TCP) > 0:
		return nil, errors.New("nothing can hold an unconfined server to folders or hosts: leave out either --unconfined, or --read, --write, --deny, --http and --tcp")
	}
	b := &native.Builder{
		Store: st, Drafts: n.in.Drafts, Working: n.in.UI.Working, Network: n.in.Network,
		Unconfined: r.Unconfined, Installed: n.current.Program,
	}
	if b.HTTP = n.current.Grant.HTTP; len(g.HTTP) > 0 && !r.FromProject { // whose rules the user has yet to accept
		b.HTTP = g.HTTP
	}
	if b.Installed != nil {
		if pkg, err := st.Package(n.current); err == nil {
			b.InstalledLock = string(pkg.Files[lockFile])
		}
	}
	return b, nil
}

// convertNative is convert for a server that runs as a process.
func (n *npmInstall) convertNative(ctx context.Context, s *native.Server, f *Fetched) error {
	n.native, n.survey, f.Program, f.Notes = s, s.Survey, s.Program, append(f.Notes, s.Notes...)
	n.server = &adopt.Server{Name: n.name, Survey: s.Survey, Args: s.Args, Installed: n.r.Installed(), Native: true, Browser: s.Browser}
	if !n.r.Unconfined {
		return n.list(ctx, &s.About, nil, f)
	}
	// With no sandbox to try it in, it is not started until the user has agreed.
	n.server.Unconfined = true
	n.tellServer()
	for i := range n.secrets {
		if how := n.secrets[i].how; how != "" && how != "expose" {
			return fmt.Errorf("--secret %s:%s cannot be kept to: an unconfined server sees its secrets", n.secrets[i].key, how)
		}
		n.secrets[i].how = "expose"
	}
	m := n.manifest(&s.About)
	if err := n.declareSecrets(m); err != nil {
		return err
	}
	if _, err := n.wrap(m, nil, &f.Package); err != nil {
		return err
	}
	f.Server, f.Unlisted = n.server, fmt.Errorf("%s would run unconfined to list its tools", n.name)
	return f.Package.SetCatalog(new(manifest.Catalog))
}

// asNative turns the manifest of a server in Wasm into that of a process, and
// returns its package's files. The true command is in the record.
func (n *npmInstall) asNative(m *manifest.Manifest) pack.Files {
	m.ABI, m.Module, m.Args, m.Process = manifest.ABIProcess, "", n.native.Args, manifest.Process{Command: []string{store.ProgramPath}}
	if n.r.Unconfined {
		m.Capabilities = manifest.Capabilities{Env: m.Capabilities.Env, Client: m.Capabilities.Client}
	} else if m.Capabilities.Storage = true; n.native.Browser {
		m.Limits.Memory = cmp.Or(m.Limits.Memory, browserMemory)
	} else {
		m.Limits.Memory = cmp.Or(m.Limits.Memory, nativeMemory)
	}
	return pack.Files{pack.ManifestFile: m.Encode(), lockFile: []byte(n.native.Lock)}
}

// newServer starts the install of a server whose plugin is called name, unless the user chose
// another. continues says whether an installed plugin of that name is the same server.
func newServer(in *Env, r *Request, name string, continues func(*store.Record) bool) (*npmInstall, error) {
	n := &npmInstall{in: in, r: r, name: name, current: new(store.Record)}
	if record, err := in.Store.Record(cmp.Or(r.As, jsbuild.PluginName(name))); err == nil && continues(record) && !r.Inspecting {
		n.current = record
	}
	return n, n.readOptions()
}

// lockPin names all of a server's code in one line.
func lockPin(s *native.Server) string {
	if strings.Count(s.Lock, "\n") <= 1 {
		return strings.TrimSpace(s.Lock)
	}
	return pack.Digest([]byte(s.Lock))
}
