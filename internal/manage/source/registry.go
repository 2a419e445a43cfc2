package source

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/jsbuild"
	"github.com/mcprun/mcprun/internal/manage/native"
	"github.com/mcprun/mcprun/internal/manage/registry"
	"github.com/mcprun/mcprun/internal/state/managed"
	"github.com/mcprun/mcprun/internal/state/store"
)

// optionVia chooses among an entry's packages and remotes.
const optionVia = "via"

func init() {
	Register(Kind{Prefix: registry.Prefix, Resolve: resolveEntry, Options: []Option{{
		Name: optionVia, Usage: "run a registry: entry by this `WAY`: " + strings.Join(registry.Vias(), ", "),
		Check: func(via string) error {
			if !slices.Contains(registry.Vias(), via) {
				return fmt.Errorf("use one of %s", strings.Join(registry.Vias(), ", "))
			}
			return nil
		},
	}}})
}

// Registries returns those of config.toml, in order.
func (in *Env) Registries() (all []registry.Registry, _ error) {
	config, err := in.Store.Config()
	if err != nil {
		return nil, err
	}
	addresses := config.Registries
	if addresses == nil {
		addresses = []string{registry.Official}
	}
	for _, address := range addresses {
		all = append(all, in.registry(address))
	}
	return all, nil
}

func (in *Env) registry(address string) registry.Registry {
	r := registry.Registry{URL: address}
	r.Client = in.client(isLoopback((&url.URL{Host: r.Host()}).Hostname()))
	return r
}

// resolveEntry turns a request for an entry into one for the source that the entry names.
func resolveEntry(ctx context.Context, in *Env, r *Request) error {
	chosen := r.Entry
	if chosen == nil {
		name, version, _ := strings.Cut(r.Source[len(registry.Prefix):], "@")
		if err := registry.CheckName(name); err != nil {
			return fmt.Errorf("%w. To find one: %s", err, term.Command("search", name))
		}
		chosen = &store.Entry{Name: name, Version: strings.TrimPrefix(version, "latest"), Via: r.option(optionVia), Options: maps.Clone(r.Options), Answers: in.earlierAnswers(name, r.As)}
		delete(chosen.Options, optionVia)
	}
	from, entry, err := in.findEntry(ctx, chosen)
	if err != nil {
		return err
	}
	jail := native.Available(false)
	if r.Unconfined || r.Updating {
		jail = nil // the source itself decides
	}
	rules, _ := managed.Current() // one that cannot be read stops the next step
	way, err := entry.Choose(chosen.Via, jail, rules)
	if err != nil {
		return err
	}
	inputs := newInputs(ctx, in.UI, r, chosen.Answers)
	launch, err := way.Launch(inputs.answer)
	if err == nil {
		err = inputs.finish(way)
	}
	if err != nil {
		return fmt.Errorf("%s cannot be installed: %w", chosen.Name, err)
	}
	r.Entry = &store.Entry{Registry: from.URL, Name: chosen.Name, Version: chosen.Version, Via: way.Via, Options: chosen.Options, Answers: inputs.answers}
	r.follow(launch)
	if r.As == "" && way.Via != registry.ViaPackage && way.Via != registry.ViaImage {
		space, name, _ := strings.Cut(chosen.Name, "/")
		r.As = jsbuild.PluginName(space[strings.LastIndex(space, ".")+1:] + "/" + name)
	}
	if from.URL == registry.Official { // a stranger must not make mcprun reach into the user's network
		in.Transport = in.Network.RoundTripper(false)
	}
	if r.Notes, r.Warnings = entryNotes(from, entry, launch); r.Updating { // which may show no screen
		for _, warning := range r.Warnings {
			in.UI.Warn("%s: %s", r.As, warning)
		}
		r.Notes, r.Warnings = nil, nil
	}
	return nil
}

// earlierAnswers returns those of the installed plugin that came from the same entry.
func (in *Env) earlierAnswers(entry, as string) map[string]string {
	records, _ := in.installedAs(as) // the install meets any error again
	for _, record := range records {
		if record.Entry != nil && record.Entry.Name == entry {
			return record.Entry.Answers
		}
	}
	return nil
}

// findEntry asks the registry that a plugin came from, or else each in turn. A registry that
// fails ends the search, or an outage of a company's would let a stranger's entry take the name.
func (in *Env) findEntry(ctx context.Context, e *store.Entry) (registry.Registry, *registry.Entry, error) {
	all, err := in.Registries()
	if e.Registry != "" {
		all = []registry.Registry{in.registry(e.Registry)}
	}
	if err != nil {
		return registry.Registry{}, nil, err
	}
	defer in.UI.Working("Looking up " + e.Name)()
	var asked []string
	for _, r := range all {
		entry, err := r.Entry(ctx, e.Name, e.Version)
		if err == nil {
			return r, entry, nil
		} else if !errors.Is(err, registry.ErrNotListed) {
			return r, nil, fmt.Errorf("cannot get %s from %s: %w", e.Name, r.Host(), err)
		}
		asked = append(asked, r.Host())
	}
	if len(asked) == 0 {
		return registry.Registry{}, nil, errors.New("config.toml names no registries")
	}
	_, short, _ := strings.Cut(e.Name, "/")
	return registry.Registry{}, nil, fmt.Errorf("%s is not listed in %s. To find an entry: %s", strings.TrimSuffix(e.Name+"@"+e.Version, "@"), strings.Join(asked, " or "), term.Command("search", short))
}

// follow makes r the request for a launch, with the user's own options after the entry's.
func (r *Request) follow(l *registry.Launch) {
	installed, options := r.Options, map[string][]string{optionArgs: l.Args, optionHeader: l.Headers}
	for name, values := range r.Entry.Options {
		options[name] = slices.Concat(options[name], values)
	}
	if r.Updating { // these have since been completed, and a setting keeps the value that it has now
		options[optionEnv], options[optionSecret], options[optionLimits] = installed[optionEnv], installed[optionSecret], installed[optionLimits]
	}
	var given []string
	for _, variable := range slices.Concat(options[optionEnv], options[optionSecret], options[optionPassEnv]) {
		given = append(given, variable[:strings.IndexAny(variable+"=", "=:")])
	}
	for _, key := range lists.Minus(lists.Keys(l.Env), given) {
		options[optionEnv] = append(slices.Clone(options[optionEnv]), key+"="+l.Env[key])
	}
	options[optionSecret] = slices.Concat(options[optionSecret], lists.Minus(l.Secrets, slices.Concat(given, lists.Keys(r.Grant.Settings))))
	maps.DeleteFunc(options, func(_ string, values []string) bool { return len(values) == 0 })
	r.Source, r.Options, r.fileSHA256 = l.Source, options, l.FileSHA256
}

func entryNotes(from registry.Registry, e *registry.Entry, l *registry.Launch) (notes, warnings []string) {
	if e.Deprecated() {
		warnings = append(warnings, strings.TrimSuffix("Its entry is deprecated: "+e.Meta.Official.StatusMessage, ": ")+".")
	}
	note := fmt.Sprintf("it is %s %s in %s.", e.Server.Name, e.Server.Version, from.Host())
	if repository := e.Server.Repository.URL; repository != "" {
		note += " The entry says that its source is at " + repository + ", which nobody has checked."
	}
	if notes = append(notes, note); l.IgnoresRuntime {
		notes = append(notes, "its entry has arguments for npx, uvx or Docker, which mcprun does not use.")
	}
	if len(l.OptionalFlags) > 0 {
		notes = append(notes, "it can also take: "+term.Quote(slices.Concat(l.OptionalFlags...)...))
	}
	return notes, warnings
}
