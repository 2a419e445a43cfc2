package main

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/manage/install"
	"github.com/mcprun/mcprun/internal/state/store"
)

// What the shell offers besides a completion's words.
const (
	onlyThese    = cobra.ShellCompDirectiveNoFileComp
	theseOrFiles = cobra.ShellCompDirectiveDefault
)

// addCompletion adds cobra's completion command, with an example for each shell.
func addCompletion(root *cobra.Command) {
	root.InitDefaultCompletionCmd("completion")
	cmd, _, err := root.Find([]string{"completion"})
	if err != nil {
		return
	}
	cmd.Short, cmd.Example = "Print a script that completes commands, plugins and tools", "  source <(mcprun completion bash)"
	cmd.Args, cmd.RunE = cobra.ArbitraryArgs, needSubcommand
	for _, shell := range cmd.Commands() {
		shell.Example = "  mcprun completion " + shell.Name()
	}
}

// completionStores is stores for a completion, which runs without RunE.
func (a *app) completionStores() []*store.Store {
	home, err := store.Home(a.home)
	if err != nil {
		return nil
	}
	a.home = home
	return a.stores()
}

func startingWith(prefix string, words []string) []string {
	words = slices.DeleteFunc(words, func(word string) bool { return !strings.HasPrefix(word, prefix) })
	slices.Sort(words)
	return slices.Compact(words)
}

// completePlugin completes a first argument that is an installed plugin's name.
func (a *app) completePlugin(_ *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, onlyThese
	}
	var all []string
	for _, st := range a.completionStores() {
		installed, _ := st.Names()
		all = append(all, installed...)
	}
	return startingWith(typed, all), onlyThese
}

func completeSource(_ *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, onlyThese
	}
	return startingWith(typed, store.BundledNames()), theseOrFiles
}

func (a *app) completeNameOrSource(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	installed, _ := a.completePlugin(cmd, args, typed)
	bundled, directive := completeSource(cmd, args, typed)
	return startingWith(typed, append(installed, bundled...)), directive
}

func (a *app) completeSwitch(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	stores := a.completionStores()
	if stores == nil {
		return nil, onlyThese
	}
	return startingWith(typed, slices.Collect(maps.Keys(install.Switches(stores)))), onlyThese
}

// completeTool completes a first argument that is a tool's name.
func (a *app) completeTool(_ *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	stores := a.completionStores()
	if stores == nil || len(args) > 0 {
		return nil, onlyThese
	}
	return startingWith(typed, install.ToolNames(stores)), onlyThese
}

func (a *app) completeSetting(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) == 0 || a.completionStores() == nil {
		return a.completePlugin(cmd, args, typed)
	}
	var keys []string
	if p, err := a.storeFor(args[0]).Plugin(args[0]); err == nil {
		for key := range p.Manifest.Config {
			keys = append(keys, key+"=")
		}
	}
	return startingWith(typed, keys), onlyThese | cobra.ShellCompDirectiveNoSpace
}

func (a *app) completeSecret(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) != 1 || a.completionStores() == nil {
		return a.completePlugin(cmd, args, typed)
	}
	p, err := a.storeFor(args[0]).Plugin(args[0])
	if err != nil {
		return nil, onlyThese
	}
	return startingWith(typed, slices.Collect(maps.Keys(p.Manifest.Secrets))), onlyThese
}

func (a *app) completeKey(_ *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	var ids []string
	if stores := a.completionStores(); stores != nil && len(args) == 0 {
		trusted, _ := stores[0].Trusted()
		for _, p := range trusted {
			ids = append(ids, p.Key.ID())
		}
	}
	return startingWith(typed, ids), theseOrFiles
}
