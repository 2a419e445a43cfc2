package migrate

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/base/atomicfile"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/adopt"
	"github.com/mcprun/mcprun/internal/manage/install"
	"github.com/mcprun/mcprun/internal/manage/sandbox"
	"github.com/mcprun/mcprun/internal/manage/source"
	"github.com/mcprun/mcprun/internal/state/pack"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
)

const (
	// memoryFile is the bundled memory plugin's graph, in its storage.
	memoryFile = "memory.jsonl"
	// maxMemoryFile is as much as a plugin's storage may hold.
	maxMemoryFile = 1 << 30
)

// place gives m a plugin that answers, and returns its name.
func (im *Importer) place(ctx context.Context, m Move) (string, error) {
	st, ui := im.Installer.Store, im.Installer.UI
	var graph []byte
	if m.MemoryFile != "" {
		var err error
		if graph, err = pack.ReadFile(m.MemoryFile, maxMemoryFile); err != nil {
			return "", err
		}
	}
	name := im.chooseName(ctx, m, graph)
	if p, err := st.Plugin(name); err == nil {
		ui.Printf("%s is already installed, as %s.\n", term.Clean(m.Server), name)
		if p.ReadOnly || len(p.DisabledTools) > 0 {
			ui.Printf("Some of its tools are disabled. To see which: %s\n", term.Command("inspect", name))
		}
		if m.Timeout < time.Duration(manifest.DefaultLimits().Timeout) {
			m.Timeout = 0 // its other hosts keep the time that they have
		}
		return name, im.complete(ctx, m, p, graph)
	}

	ui.Printf("\n")
	ui.ShowList("Moving " + m.Server)
	request := m.request(name)
	request.Yes, request.Limits = im.Yes, im.Limits
	// On a terminal the consent screen says that it is unsigned, and asks.
	request.Unsigned = im.Unsigned || !im.Yes
	plan, err := im.Installer.Plan(ctx, request)
	if errors.Is(err, adopt.ErrNotInWasm) && m.mayGoNative {
		reason, _, _ := strings.Cut(m.scrub(err).Error(), "\n")
		ui.Printf("%s\nSo it is tried as a process, confined by the operating system.\n", term.Clean(reason))
		m.goNative()
		return im.place(ctx, m)
	}
	if err != nil {
		return "", err
	}
	plan.Show()
	if err := plan.Confirm(ctx); err != nil {
		return "", err
	}
	created := func(change func([]string) []string) error {
		return updateJournal(st, func(j *journal) {
			r := j.unfinished(im.Config.Path)
			r.Created = change(r.Created)
		})
	}
	if err := created(func(names []string) []string { return append(names, name) }); err != nil {
		return "", err
	}
	if err = plan.Commit(ctx); err == nil {
		err = im.complete(ctx, m, plan.Plugin, graph)
	}
	if err != nil && uninstall(st, name) == nil {
		forget := func(names []string) []string {
			return slices.DeleteFunc(names, func(n string) bool { return n == name })
		}
		err = errors.Join(err, created(forget))
	}
	return name, err
}

func uninstall(st *store.Store, name string) error {
	if !st.Has(name) {
		return nil
	}
	return errors.Join(st.ClearSecrets(name), st.Remove(name))
}

// chooseName returns the first name that is free, or whose plugin is this very
// server: moved from another host, or by a run that was cut short.
func (im *Importer) chooseName(ctx context.Context, m Move, graph []byte) string {
	st, taken := im.Installer.Store, map[string]bool{}
	for {
		name := unique(m.Name, taken)
		// Serve's flags and --with refer to a bundled plugin by its own name.
		if (name == "fs" || name == "time") && m.Source != name {
			continue
		}
		if graph != nil && slices.ContainsFunc(st.Storage(name), func(dir string) bool { return hasOtherGraph(dir, graph) }) {
			continue
		}
		if !st.Has(name) {
			return name
		}
		if p, err := st.Plugin(name); err == nil && m.matches(ctx, p) {
			return name
		}
	}
}

func hasOtherGraph(storage string, graph []byte) bool {
	stored, err := os.ReadFile(filepath.Join(storage, memoryFile))
	return !errors.Is(err, os.ErrNotExist) && !bytes.Equal(stored, graph)
}

func (m Move) matches(ctx context.Context, p *store.Plugin) bool {
	// Disabled tools do not count: a second copy would bring them back, in every host.
	// An npm package is recorded with the version that its tag stood for.
	tagged := m.Package != "" && strings.TrimSuffix(m.Source, "@latest") == p.Origin || slices.Contains(p.Options["follow"], strings.TrimPrefix(m.Source, "pypi:"))
	if p.Unconfined() != (m.Confinement == "none") || m.Options[source.OptionDir] != nil && !slices.Equal(p.Options[source.OptionDir], m.Options[source.OptionDir]) && p.Store.ProjectDir() == "" {
		return false
	}
	if m.Source == "git" && len(m.Grant.Paths) == 0 { // it names no repository, and a second copy would reach none
		m.Grant.Paths = p.Grant.Paths
	}
	if p.Source != m.Source && !tagged || p.Disabled ||
		!slices.Equal(p.Grant.Paths, m.Grant.Paths) || !maps.Equal(typedSettings(p), m.Grant.Settings) ||
		!slices.Equal(p.Options["args"], m.Args) || !slices.Equal(p.Options["command"], m.Options["command"]) || !slices.Equal(p.Options["header"], m.Headers) || !slices.Equal(p.Options["pass-env"], m.PassEnv) {
		return false
	}
	for key, value := range m.Secrets {
		if stored, err := p.Store.Secrets(p).Secret(ctx, key); err == nil && stored.Value != value.Present() {
			return false
		}
	}
	return true
}

// complete gives an installed plugin whatever it still lacks of the old server,
// and checks that it answers.
func (im *Importer) complete(ctx context.Context, m Move, p *store.Plugin, graph []byte) error {
	secrets := p.Store.Secrets(p)
	for key, value := range m.Secrets {
		if _, err := secrets.Secret(ctx, key); err != nil {
			if _, err := secrets.Set(key, value); err != nil {
				return err
			}
		}
	}
	if graph != nil {
		if err := os.MkdirAll(p.StorageDir, 0o700); err != nil {
			return err
		}
		if err := atomicfile.Write(filepath.Join(p.StorageDir, memoryFile), graph, 0o600); err != nil {
			return err
		}
	}
	if p.Unlisted() {
		var err error
		if !im.Installer.UI.Interactive() {
			return errors.New("it needs a login, which an import takes you through only on a terminal")
		} else if p, err = im.SignIn(ctx, p, im.Yes); err != nil {
			return err
		}
	}
	if err := im.applyRules(m, p); err != nil {
		return err
	}
	if limit := manifest.Duration(m.Timeout); limit > p.Limits.Timeout { // of two hosts, the more patient one counts
		p.Limits.Timeout = limit
		if err := p.Store.Update(p.Name, func(r *store.Record) error { r.Limits.Timeout = limit; return nil }); err != nil {
			return err
		}
	}
	defer im.Installer.UI.Working("Checking that " + p.Name + " answers")()
	if err := answers(ctx, im.Installer, p); err != nil {
		return fmt.Errorf("it did not answer under mcprun: %w", err)
	}
	return nil
}

// answers runs p with its real grant. A bundled plugin would list its tools
// whatever had been carried over, so it gets a call that depends on that.
func answers(ctx context.Context, in *install.Installer, p *store.Plugin) error {
	if p.BareDigest != "" && !p.Unlisted() {
		return nil // it has listed its tools under that grant
	}
	access, err := p.Access()
	if err != nil {
		return err
	}
	spec := sandbox.Spec(p, access)
	runner := in.Runtime.Plugin(spec)
	defer runner.Close()
	probe, ok := map[string][2]string{
		"fs":       {"list_allowed_directories", `{}`},
		"memory":   {"open_nodes", `{"names": []}`},
		"postgres": {"query", `{"sql": "SELECT 1"}`},
	}[p.Source]
	if !ok || !p.Bundled {
		_, err := runner.ListTools(ctx, nil)
		return err
	}
	result, err := runner.CallTool(ctx, nil, probe[0], json.RawMessage(probe[1]))
	if err != nil || !result.IsError {
		return err
	}
	var said []string
	for _, content := range result.Content {
		if text, ok := content.(*mcp.TextContent); ok {
			said = append(said, text.Text)
		}
	}
	return errors.New(strings.Join(said, " "))
}

// request returns what to install for m, as the plugin name.
func (m Move) request(name string) source.Request {
	r := source.Request{Source: m.Source, As: name, Grant: m.Grant, Options: map[string][]string{}, Secrets: maps.Clone(m.Secrets)}
	if m.Package != "" {
		// It could reach anything before, and would be of no use with nothing.
		r.GrantMentioned, r.Options["args"] = true, m.Args
	}
	maps.Copy(r.Options, m.Options)
	r.Unconfined = m.Confinement == "none"
	r.Options["header"], r.Options["pass-env"] = m.Headers, m.PassEnv
	maps.DeleteFunc(r.Options, func(_ string, values []string) bool { return len(values) == 0 })
	return r
}
