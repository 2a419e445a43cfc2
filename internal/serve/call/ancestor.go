package call

import (
	"maps"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/base/dbfile"
	"github.com/mcprun/mcprun/internal/base/places"
	"github.com/mcprun/mcprun/internal/serve/lineup"
	"github.com/mcprun/mcprun/internal/serve/output"
	"github.com/mcprun/mcprun/manifest"
)

// narrowToNamed points the remedy for a refused folder at the path below it that the call or
// the plugin's settings name. The kernel looks up a path one folder at a
// time, so the first that a native program is refused may be the user's whole home.
func narrowToNamed(d *hostfuncs.Denial, t *lineup.Tool, args func() any) {
	p := t.Plugin
	if !p.Manifest.ABI.Traits().Native || d.Exact || !slices.Equal(d.Flag, []string{"--read", d.Resource}) {
		return
	}
	below := func(name string) bool { return strings.HasPrefix(name, d.Resource+"/") }
	for _, text := range slices.Concat(output.StringsIn(args()), p.Manifest.Args, slices.Sorted(maps.Values(p.Access.Settings()))) {
		if flag, value, joined := strings.Cut(text, "="); joined && strings.HasPrefix(flag, "-") {
			text = value
		}
		if name := path.Clean(text); below(name) && !mayBeCredential(name) {
			// A file that is to be written may not exist yet, and a database has its journal beside it.
			if (t.Risk >= manifest.RiskWrite && path.Ext(name) != "" || dbfile.Is(name)) && below(path.Dir(name)) {
				name = path.Dir(name)
			}
			d.Flag = []string{"--read", name}
			return
		}
	}
}

// mayBeCredential errs towards yes: a grant that names a credential opens it, and the denial gave no warning of that.
func mayBeCredential(name string) bool {
	home, _ := os.UserHomeDir()
	moved, _ := places.Machine{OS: runtime.GOOS, Home: home, Getenv: os.Getenv, Exists: func(string) bool { return false }}.Protected()
	name = strings.ToLower(name) + "/"
	return strings.Contains(name, "/.") || slices.ContainsFunc(slices.Concat(places.Credentials, moved), func(known string) bool {
		return strings.Contains(name, strings.ToLower(path.Join("/", known))+"/")
	})
}
