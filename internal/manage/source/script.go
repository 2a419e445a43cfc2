package source

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/jsbuild"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
)

// scriptKind is a Node server's main file. It is installed as a package from npm is.
func scriptKind() Kind {
	return Kind{Server: true, Fetch: fetchScript, Options: KindOf(npmPrefix).Options}
}

func isScript(source string) bool {
	info, err := os.Stat(source)
	return jsbuild.IsScript(source) && (err != nil || !info.IsDir())
}

func fetchScript(ctx context.Context, in *Env, r *Request) (*Fetched, error) {
	located, err := manifest.ParsePathGrant(r.Source, false)
	if err != nil {
		return nil, err
	}
	if r.Options == nil {
		r.Options = map[string][]string{}
	}
	if r.wantsNative() {
		return fetchProgram(ctx, in, r, "node", located.Path)
	}
	script, err := jsbuild.OpenScript(located.Path, in.Store.Home())
	if err != nil {
		return nil, err
	}
	defer script.Close()
	f := &Fetched{Source: located.Path}
	n := &npmInstall{in: in, r: r, name: jsbuild.PluginName(script.Package.Name), current: new(store.Record)}
	if record, err := in.Store.Record(cmp.Or(r.As, n.name)); err == nil && f.Continues(record.Source) && !r.Inspecting {
		n.current = record
	}
	if err := n.readOptions(); err != nil {
		return nil, err
	}
	if err := n.convert(ctx, script, f); err != nil {
		return nil, err
	}
	f.Notes = append(f.Notes, "it runs from a copy of its code. After editing that, run: "+term.Command("update", cmp.Or(r.As, n.name)))
	if len(n.survey.Carried) > 0 {
		f.Notes = append(f.Notes, "it gets copies of these files, which its code names: "+strings.Join(n.survey.Carried, ", ")+".")
	}
	if len(n.survey.Fetched) > 0 {
		f.Notes = append(f.Notes, "these packages are not installed beside it, and come from npm: "+strings.Join(n.survey.Fetched, ", ")+".")
	}
	if _, err := os.Stat(filepath.Join(script.Dir, ".env")); err == nil {
		f.Notes = append(f.Notes, "it will not see the .env beside it. Give it those variables with --env or --secret.")
	}
	return f, nil
}
