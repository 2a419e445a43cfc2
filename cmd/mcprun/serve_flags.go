package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/base/textfile"
	"github.com/mcprun/mcprun/internal/console"
	"github.com/mcprun/mcprun/internal/manage"
	"github.com/mcprun/mcprun/internal/manage/doctor"
	"github.com/mcprun/mcprun/internal/serve/call"
	"github.com/mcprun/mcprun/internal/serve/lineup"
	"github.com/mcprun/mcprun/internal/state/policy"
	"github.com/mcprun/mcprun/internal/state/project"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
	"github.com/mcprun/mcprun/runtime"
)

// serveFlags choose the plugins and guards, for serve and call alike.
type serveFlags struct {
	policy.Flags
	project   string
	maxOutput int
	changed   func(flag string) bool
}

func (f *serveFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Var(pathFlag{&f.Paths, false}, "read", "let bundled fs read the folder or file at `PATH` (repeatable; PATH::GUEST renames it)")
	flags.Var(pathFlag{&f.Paths, true}, "write", "let bundled fs read and write `PATH` (repeatable)")
	flags.StringArrayVar(&f.Deny, "deny", nil, "hide the files that match `GLOB` from every plugin (repeatable)")
	flags.StringSliceVar(&f.With, "with", nil, "also serve the bundled plugins `A,B`, without installing them")
	flags.StringSliceVar(&f.Only, "only", nil, "serve only the plugins or tools `A,B`")
	_ = cmd.RegisterFlagCompletionFunc("with", func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		return store.BundledNames(), onlyThese
	})
	flags.StringVar(&f.project, "project", "", "also serve the plugins of the project in `DIR` (default: the current one)")
	flags.IntVar(&f.maxOutput, "max-output", 0, "page text longer than `N` characters; 0 is off (default: config.toml's, else 40000)")
	flags.BoolVar(&f.ToolSearch, "tool-search", false, "list a search for tools in place of the tools")
	f.changed = flags.Changed
}

// A pathFlag is --read or --write.
type pathFlag struct {
	paths *[]manifest.PathGrant
	write bool
}

func (pathFlag) String() string { return "" }
func (pathFlag) Type() string   { return "path" }

func (f pathFlag) Set(value string) error {
	path, err := manifest.ParsePathGrant(value, f.write)
	if err == nil {
		*f.paths = append(*f.paths, path)
	}
	return err
}

// options checks the flags and returns what they ask for. log, if set, gets what plugins log.
func (f *serveFlags) options(a *app, log func(plugin, level, message string)) (plugins lineup.Options, err error) {
	if f.maxOutput < 0 {
		return plugins, usagef("--max-output must be 0, for no paging, or a number of characters")
	}
	if f.With, f.Only = names(f.With), names(f.Only); f.changed("max-output") {
		f.MaxOutput = &f.maxOutput
	}
	if f.changed("only") && len(f.Only) == 0 {
		return plugins, usagef("--only needs the name of a plugin or a tool")
	}
	for _, name := range f.With {
		if !slices.Contains(store.BundledNames(), name) {
			return plugins, usagef("--with: %w", textfile.Unknown("bundled plugin", name, store.BundledNames()))
		}
	}
	declared := manifest.Manifest{Name: "fs", Capabilities: manifest.Capabilities{Files: manifest.FilesWrite}}
	if err := declared.Covers(manifest.Grant{Paths: f.Paths, Deny: f.Deny}); err != nil {
		return plugins, usageError{err}
	}
	if f.Paths, err = f.presentPaths(a); err != nil {
		return plugins, err
	}
	dir, err := project.Find(f.project)
	options, errOptions := a.manager().RuntimeOptions()
	options.Log = log
	return lineup.Options{Runtime: runtime.New(options), Scope: policy.NewScope(a.store().By("server"), dir), Flags: f.Flags, FindProject: func() string {
		dir, _ := project.Find(f.project) // its folder may have gone since
		return dir
	}}, cmp.Or(err, errOptions)
}

// names reads a list as people type it: "fs, Time," is two names.
func names(typed []string) (clean []string) {
	for _, name := range typed {
		if name = strings.TrimSpace(name); name != "" {
			if !strings.Contains(name, "_") {
				name = strings.ToLower(name)
			}
			clean = append(clean, name)
		}
	}
	return clean
}

// presentPaths leaves out a path that is missing, as on a disk that is not
// plugged in, unless that leaves none.
func (f *serveFlags) presentPaths(a *app) (present []manifest.PathGrant, err error) {
	var missing []error
	for _, path := range f.Paths {
		_, err := os.Stat(path.Path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			missing = append(missing, fmt.Errorf("%s does not exist: create it, or correct the path", path.Path))
		case err != nil:
			missing = append(missing, err)
		default:
			present = append(present, path)
		}
	}
	if len(present) == 0 {
		return nil, errors.Join(missing...)
	}
	for _, err := range missing {
		a.ui.Warn("%v", err)
	}
	return present, nil
}

// startChain opens the lineup. Call stop after the last call.
func (a *app) startChain(plugins lineup.Options, guards call.Options, withConsole bool) (chain *call.Chain, stop func(), err error) {
	live, err := lineup.Open(plugins)
	if err != nil {
		return nil, nil, err
	}
	if err := a.checkOnly(live.Current(), plugins.Flags.Only); err != nil {
		return nil, nil, err
	}
	a.checkDeny(live.Current(), plugins.Flags.Deny)
	guards.Needs = doctor.NeedLines
	page := &console.Console{Manager: manage.Manager{Scope: plugins.Scope.By("console"), CompileCommand: compileCommand()}, Flags: plugins.Flags}
	if page.Flags.Dev = nil; withConsole { // a plugin under development has no record to change
		guards.Console = page
	}
	chain = call.New(live, guards)
	return chain, func() {
		page.Close()
		live.EndSessions()
	}, nil
}

// checkDeny warns of each deny glob that hides nothing. One from a flag applies
// to every plugin, and need only match in the folders of one.
func (a *app) checkDeny(l *lineup.Lineup, flags []string) {
	var all []manifest.PathGrant
	for _, p := range l.Plugins {
		all = append(all, p.Grant.Paths...)
		own := slices.DeleteFunc(slices.Clone(p.Grant.Deny), func(glob string) bool { return slices.Contains(flags, glob) })
		for _, err := range policy.IdleDenies(own, p.Grant.Paths) {
			a.ui.Warn("%s: %v", p.Name, err)
		}
	}
	if len(flags) > 0 && len(all) == 0 {
		a.ui.Warn("--deny hides nothing, since no plugin has a folder")
	}
	for _, err := range policy.IdleDenies(flags, all) {
		a.ui.Warn("%v", err)
	}
}

// checkOnly lets a host start although one plugin that it names is gone.
func (a *app) checkOnly(l *lineup.Lineup, only []string) error {
	var known []string
	for _, p := range l.Plugins {
		known = append(known, p.Name)
	}
	for _, skipped := range l.Skipped {
		known = append(known, skipped.Name)
	}
	var unknown []error
	for _, name := range only {
		if !slices.Contains(known, name) && !l.Knows(name) {
			unknown = append(unknown, fmt.Errorf("--only: %w", textfile.Unknown("plugin or tool", name, known)))
		}
	}
	if len(unknown) == len(only) {
		return errors.Join(unknown...)
	}
	for _, err := range unknown {
		a.ui.Warn("%v", err)
	}
	return nil
}
