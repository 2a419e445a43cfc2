package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/manage"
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

func startingWith(prefix string, words []string) []string {
	words = slices.DeleteFunc(words, func(word string) bool { return !strings.HasPrefix(word, prefix) })
	slices.Sort(words)
	return slices.Compact(words)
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

// complete offers the words that find gives. A completion runs without RunE, so the home is not yet resolved.
func (a *app) complete(typed string, find func(*manage.Manager) []string) ([]string, cobra.ShellCompDirective) {
	home, err := store.Home(a.home)
	if err != nil {
		return nil, onlyThese
	}
	a.home = home
	return startingWith(typed, find(a.manager())), onlyThese
}

// completePlugin completes a first argument that is an installed plugin's name.
func (a *app) completePlugin(_ *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	return a.complete(typed, func(m *manage.Manager) (all []string) {
		for _, st := range m.Stores() {
			if installed, _ := st.Names(); len(args) == 0 {
				all = append(all, installed...)
			}
		}
		return all
	})
}

func (a *app) completeSwitch(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	return a.complete(typed, func(m *manage.Manager) []string {
		plugins, tools := m.Switches()
		return append(lists.Keys(plugins), lists.Keys(tools)...)
	})
}

// completeTool completes a first argument that is a tool's name.
func (a *app) completeTool(_ *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	return a.complete(typed, func(m *manage.Manager) []string {
		if _, tools := m.Switches(); len(args) == 0 {
			return lists.Keys(tools)
		}
		return nil
	})
}

func (a *app) completeSetting(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) == 0 {
		return a.completePlugin(cmd, args, typed)
	}
	keys, directive := a.complete(typed, func(m *manage.Manager) (keys []string) {
		if p, err := m.StoreOf(args[0]).Plugin(args[0]); err == nil {
			for key := range p.Manifest.Config {
				keys = append(keys, key+"=")
			}
		}
		return keys
	})
	return keys, directive | cobra.ShellCompDirectiveNoSpace
}

func (a *app) completeSecret(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) != 1 {
		return a.completePlugin(cmd, args, typed)
	}
	return a.complete(typed, func(m *manage.Manager) []string {
		if p, err := m.StoreOf(args[0]).Plugin(args[0]); err == nil {
			return lists.Keys(p.Manifest.Secrets)
		}
		return nil
	})
}

func (a *app) completeKey(_ *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	ids, _ := a.complete(typed, func(m *manage.Manager) (ids []string) {
		if trusted, _ := m.User.Trusted(); len(args) == 0 {
			for _, p := range trusted {
				ids = append(ids, p.Key.ID())
			}
		}
		return ids
	})
	return ids, theseOrFiles
}
