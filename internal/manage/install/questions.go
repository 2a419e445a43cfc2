package install

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/consent"
	"github.com/mcprun/mcprun/internal/manage/grants"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
)

// askForGrant asks for the folders and the settings that the plugin lacks.
func (p *Plan) askForGrant(ctx context.Context) error {
	plugin, ui := p.Plugin, p.in.UI
	if consent.WantsFiles(plugin) && len(plugin.Grant.Paths) == 0 && p.NewRelease() {
		if err := p.askForFolders(ctx); err != nil {
			return err
		}
	}
	if err := p.askForURL(ctx); err != nil {
		return err
	}
	for _, s := range consent.Settings(plugin) {
		if s.From != "required" {
			continue
		}
		ui.ShowDescription(s.Description)
		_, err := p.askUntilValid(ctx, ui.Line, "Setting "+s.Name+" (empty to set it later):", func(value string) error {
			return grants.Add(plugin, manifest.Grant{Settings: map[string]string{s.Name: value}})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// askForURL offers to take the missing settings from one URL, if the manifest
// can. It is not echoed, since it may hold a password.
func (p *Plan) askForURL(ctx context.Context) error {
	plugin, ui := p.Plugin, p.in.UI
	for _, name := range lists.Keys(plugin.Manifest.Config) {
		setting := plugin.Manifest.Config[name]
		if setting.Fills == "" || !slices.ContainsFunc(consent.Settings(plugin), func(s consent.Setting) bool { return s.From == "required" }) {
			continue
		}
		ui.ShowDescription(setting.Description)
		_, err := p.askUntilValid(ctx, ui.Hidden, "Setting "+name+" (not shown; empty to give its parts):", func(value string) error {
			settings, err := p.unfold(map[string]string{name: value})
			if err != nil {
				return err
			}
			return grants.Add(plugin, manifest.Grant{Settings: settings})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *Plan) askForFolders(ctx context.Context) error {
	plugin := p.Plugin
	grant := func(answer string) error {
		path, err := manifest.ParsePathGrant(unquote(answer), false)
		if err == nil {
			_, err = grants.Check(plugin.Store, manifest.Grant{Paths: []manifest.PathGrant{path}})
		}
		if err == nil && plugin.Manifest.Capabilities.Files == manifest.FilesWrite && !plugin.ReadOnly {
			path.Write, err = p.in.UI.Confirm(ctx, "May it also change and delete files there?")
		}
		if err != nil {
			return err
		}
		return grants.Add(plugin, manifest.Grant{Paths: []manifest.PathGrant{path}})
	}
	ask := p.in.UI.Line
	if picker, ok := p.in.UI.(consent.FolderPicker); ok {
		ask = picker.Folder
	}
	for prompt := "A folder that it may read (empty for none):"; ; prompt = "Another folder (empty to go on):" {
		if answered, err := p.askUntilValid(ctx, ask, prompt, grant); !answered {
			return err
		}
	}
}

// unquote undoes what a terminal adds to a path that is dragged into it.
func unquote(path string) string {
	for _, quote := range []string{`"`, "'"} {
		if len(path) > 2 && strings.HasPrefix(path, quote) && strings.HasSuffix(path, quote) {
			return path[1 : len(path)-1]
		}
	}
	if strings.HasPrefix(path, "/") {
		return strings.ReplaceAll(path, `\ `, " ")
	}
	return path
}

// askUntilValid asks until take accepts the answer, or the answer is empty.
func (p *Plan) askUntilValid(ctx context.Context, ask func(context.Context, string) (string, error), prompt string, take func(string) error) (answered bool, _ error) {
	for {
		answer, err := ask(ctx, prompt)
		if err != nil || answer == "" {
			return false, err
		}
		if err = take(answer); err == nil {
			return true, nil
		} else if ctx.Err() != nil {
			return false, ctx.Err()
		}
		p.in.UI.Printf("%s\n", term.Clean(err.Error()))
	}
}

// AskSecrets asks for each secret that the installed plugin p is missing, and
// with optional, for those that it can do without.
func (in *Installer) AskSecrets(ctx context.Context, p *store.Plugin, optional bool) error {
	infos, err := p.Store.Secrets(p).List()
	if err != nil {
		return err
	}
	infos = slices.DeleteFunc(infos, func(s store.SecretInfo) bool {
		return len(s.Unbound) == 0 && (s.Source != "" || s.Optional && !optional)
	})
	for _, info := range infos {
		value, err := in.askSecret(ctx, p, info.Key)
		if err != nil {
			return err
		} else if value == "" {
			continue
		}
		if err := SetSecret(in.UI, p, info.Key, store.SecretValue{Value: value}); err != nil {
			in.UI.Warn("the secret was not set: %v", err)
		}
	}
	return nil
}

// askSecret returns the value that the user gives for a secret, or "".
func (in *Installer) askSecret(ctx context.Context, p *store.Plugin, key string) (string, error) {
	origins, err := p.Store.Secrets(p).Origins(key)
	if err != nil {
		return "", nil //nolint:nilerr // it waits for a setting, which Needs names
	}
	in.UI.ShowDescription(p.Manifest.Secrets[key].Description)
	typed, err := in.UI.Hidden(ctx, fmt.Sprintf("Secret %s, for %s (empty to set it later):", key, hostfuncs.DescribeOrigins(origins)))
	if err != nil || typed == "" {
		return "", err
	}
	value, err := store.ParseSecret([]byte(typed))
	if err != nil {
		in.UI.Warn("the secret was not set: %v", err)
	}
	return value, nil
}

// SetSecret stores a secret, and tells the user if the keyring did not take it.
func SetSecret(ui consent.User, p *store.Plugin, key string, value store.SecretValue) error {
	fallback, err := p.Store.Secrets(p).Set(key, value)
	if fallback != nil {
		ui.Warn("%v; the secret is in a file that only you can read", fallback)
	}
	return err
}
