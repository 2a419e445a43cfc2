package source

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/registry/remote"

	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/driver/component"
	"github.com/mcprun/mcprun/internal/manage/adopt"
	"github.com/mcprun/mcprun/internal/manage/jsbuild"
	"github.com/mcprun/mcprun/internal/manage/wassette"
	"github.com/mcprun/mcprun/internal/state/credential"
	"github.com/mcprun/mcprun/internal/state/pack"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
	"github.com/mcprun/mcprun/runtime"
)

// maxSuggested is as many of a policy's entries as a person will weigh.
const maxSuggested = 20

// fileKind is a kind of source that gives a package or a bare binary. Of those,
// only a component takes a server's options, since it has no manifest to say such things.
func fileKind(prefix string, fetch func(context.Context, *Env, *Request) (*Fetched, error)) Kind {
	return Kind{Prefix: prefix, Options: serverOptions(), Fetch: func(ctx context.Context, in *Env, r *Request) (*Fetched, error) {
		given := lists.Keys(r.Options)
		f, err := fetch(ctx, in, r)
		if err == nil && len(given) > 0 && !f.bareComponent {
			return nil, fmt.Errorf("%s does not take the option %q, which is for another kind of source", credential.Redact(r.Source), given[0])
		}
		return f, err
	}}
}

// A policyFile is the Wassette policy that came with a component, or why it could not be had.
type policyFile struct {
	name string
	data []byte
	err  error
}

// policyBeside looks for the policy under the name that Wassette stores it by, and then as its examples have it.
func policyBeside(file string) *policyFile {
	stem := strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
	for _, name := range []string{stem + ".policy.yaml", stem + ".policy.yml", "policy.yaml", "policy.yml"} {
		if data, err := pack.ReadFile(filepath.Join(filepath.Dir(file), name), wassette.MaxSize); !errors.Is(err, fs.ErrNotExist) {
			return &policyFile{name, data, err}
		}
	}
	return nil
}

func policyLayer(ctx context.Context, repo *remote.Repository, layers []ocispec.Descriptor) *policyFile {
	types := []string{"application/vnd.wasm.policy.v1+yaml", "application/vnd.wassette.policy+yaml", "application/x-yaml", "text/yaml"}
	i := slices.IndexFunc(layers, func(d ocispec.Descriptor) bool { return slices.Contains(types, d.MediaType) })
	if i < 0 {
		return nil
	}
	p := &policyFile{name: "its policy", err: layers[i].Digest.Validate()}
	if layers[i].Size > wassette.MaxSize {
		p.err = fmt.Errorf("it is larger than the limit of %d KiB", wassette.MaxSize>>10)
	} else if p.err == nil {
		p.data, p.err = content.FetchAll(ctx, repo.Blobs(), layers[i])
	}
	return p
}

// adoptComponent gives f a package for a component that has no manifest, which
// allows whatever the user's flags grant. policy may be nil.
func (in *Env) adoptComponent(ctx context.Context, r *Request, f *Fetched, wasm []byte, fileName string, policy *policyFile) error {
	survey, err := component.Inspect(wasm)
	if err != nil {
		return fmt.Errorf("%s cannot be used: %w", fileName, err)
	}
	if r.Options == nil {
		r.Options = map[string][]string{}
	}
	f.Source, f.bareComponent = cmp.Or(f.Source, r.Source), true
	stem := strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(fileName), ".wasm"), ".component")
	n, err := newServer(in, r, stem, func(record *store.Record) bool { return f.Continues(record.Source) })
	if err != nil {
		return err
	}
	n.server = &adopt.Server{Name: stem}
	n.tellServer()
	m := n.manifest(new(jsbuild.Package))
	m.Name = cmp.Or(r.As, m.Name) // its tools' names are made to fit beside it
	if m.ABI, m.Description = manifest.ABIComponent, survey.Description; survey.Shape != component.Functions {
		m.Capabilities.Client = []string{"elicitation", "sampling"}
	}
	if err := n.declareSecrets(m); err != nil {
		return err
	}
	if f.Package, err = pack.New(pack.Files{pack.ManifestFile: m.Encode(), foreignModule: wasm}); err != nil {
		return err
	}
	if survey.LeftOut != "" {
		f.Notes = append(f.Notes, "these functions take or return a resource, and so are not tools: "+survey.LeftOut+".")
	}
	if survey.Undescribed {
		f.Notes = append(f.Notes, "its tools have no descriptions, since it was built without its WIT's comments. "+
			"Its author can add them with: wit-docs-inject --component FILE --wit-dir wit --inplace")
	}
	f.Notes = append(f.Notes, policy.notes(n)...)
	if survey.Shape != component.Program || !r.Unsigned && !r.Inspecting { // then it is about to be refused, and must not run
		return nil
	}
	return n.askProgram(ctx, m, f)
}

// askProgram finds out whether a component with a main function is an MCP server.
// If it is not, its one tool is to run it.
func (n *npmInstall) askProgram(ctx context.Context, m *manifest.Manifest, f *Fetched) error {
	n.in.Limits = n.in.Limits.Or(n.current.Limits)
	wasm := f.Package.Module()
	catalog, err := n.in.AskCatalog(ctx, f.Package, n.server.Grant.Settings)
	if err == nil {
		return f.Package.SetCatalog(catalog)
	}
	limit, _ := errors.AsType[*runtime.LimitError](err)
	if speaksMCP := len(m.Args) > 0 || bytes.Contains(wasm, []byte("protocolVersion")); speaksMCP || ctx.Err() != nil || limit != nil && limit.Limit != "time" {
		return err
	}
	m.Capabilities.Client, m.Tools = nil, []manifest.ToolSpec{{
		Name: "run", Description: cmp.Or(m.Description, "Runs the command-line program "+m.Name+", and returns what it prints."),
		Args: []string{"{args}"}, Input: new("{stdin}"),
		Params: map[string]manifest.Param{
			"args":  {Type: "array", Optional: true, Description: "Its arguments, without its own name."},
			"stdin": {Type: "string", Optional: true, Description: "The text on its standard input."},
		},
	}}
	f.Notes = append(f.Notes, "it did not answer as an MCP server, so its one tool runs it as a command. For a server that needs arguments, give them after --.")
	f.Package, err = pack.New(pack.Files{pack.ManifestFile: m.Encode(), foreignModule: wasm})
	return err
}

// notes words a policy as the flags that the user has yet to give.
func (file *policyFile) notes(n *npmInstall) (notes []string) {
	if file == nil {
		return nil
	}
	policy, err := wassette.Parse(file.data)
	if err = cmp.Or(file.err, err); err != nil {
		return []string{fmt.Sprintf("%s cannot be read as a Wassette policy, so it suggests nothing: %.300s.", file.name, err)}
	}
	var flags []string
	hasSite := len(n.server.GrantedSites()) > 0 || slices.ContainsFunc(policy.Flags, func(f wassette.Flag) bool { return f.Name == "--http" && f.Value != "*" })
	for _, flag := range lists.Filter(policy.Flags, n.lacks) {
		if flag.Name == "--secret" && (!hasSite || n.server.MustSee(flag.Value)) {
			flag.Value += ":expose"
		}
		flags = append(flags, term.Quote(flag.Name, flag.Value))
	}
	if len(flags) > 0 {
		notes = append(notes, fmt.Sprintf("%s suggests a grant, and gives none of it. To allow it, install with: %s", file.name, firstOf(flags, " ")))
	}
	if len(policy.Unmatched) > 0 {
		notes = append(notes, fmt.Sprintf("mcprun has no flag for these parts of %s: %s.", file.name, firstOf(policy.Unmatched, "; ")))
	}
	return notes
}

func firstOf(items []string, separator string) string {
	if more := len(items) - maxSuggested; more > 0 {
		items = append(items[:maxSuggested], fmt.Sprintf("(and %d more)", more))
	}
	return strings.Join(items, separator)
}

// lacks reports whether the user has given nothing that answers a suggested flag.
func (n *npmInstall) lacks(flag wassette.Flag) bool {
	g := n.server.Grant
	switch flag.Name {
	case "--http":
		return !slices.Contains(g.HTTP, flag.Value)
	case "--deny":
		return !slices.Contains(g.Deny, flag.Value)
	case "--memory":
		return n.r.Limits.Or(n.current.Limits).Memory == 0
	case "--read", "--write": // the policy's folders are on its author's machine
		return !slices.ContainsFunc(g.Paths, func(p manifest.PathGrant) bool { return p.Write || flag.Name == "--read" })
	}
	_, set := g.Settings[flag.Value]
	return !set && !slices.Contains(n.server.Given, flag.Value)
}
