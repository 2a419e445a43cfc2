package install

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
)

// A Need is something that an installed plugin lacks, and the command that gives it.
type Need struct {
	What    string `json:"what"`
	Command string `json:"command"`
}

// Needs returns what the user has yet to give p.
func Needs(p *store.Plugin) (needs []Need) {
	if p.AsksForMore {
		needs = append(needs, Need{"consent to new permissions", term.Command("update", p.Name)})
	}
	if wantsFiles(p) && len(p.Grant.Paths) == 0 {
		needs = append(needs, Need{"a folder", term.Command("grant", p.Name, "--read", "FOLDER")})
	}
	for _, s := range Settings(p) {
		if s.From == "required" {
			needs = append(needs, Need{"the setting " + s.Name, term.Command("config", p.Name, s.Name+"=VALUE")})
		}
	}
	if len(p.Manifest.Secrets) > 0 {
		missing, _ := p.Store.Secrets(p).Missing() // a damaged file is reported when it is used
		for _, key := range missing {
			needs = append(needs, Need{"the secret " + key, term.Command("secret", "set", p.Name, key)})
		}
	}
	return append(needs, remoteNeeds(p)...)
}

// PrintNeeds writes a line for each need.
func PrintNeeds(ui *term.UI, needs []Need) {
	for _, need := range needs {
		ui.Printf("It needs %s: %s\n", need.What, need.Command)
	}
}

// unfold returns typed settings with each URL split into its parts, and keeps
// the secrets among those for storeSecrets.
func (p *Plan) unfold(typed map[string]string) (map[string]string, error) {
	settings, secrets, err := p.Plugin.Manifest.Unfold(typed)
	all := map[string]store.SecretValue{}
	maps.Copy(all, p.request.Secrets)
	for key, value := range secrets {
		all[key] = store.SecretValue{Value: value}
	}
	p.request.Secrets = all
	return settings, err
}

// Configure changes the settings of the plugin installed as name, and returns
// it. The secrets inside a typed URL go to the secret store.
func (in *Installer) Configure(name string, typed map[string]string, unset []string) (*store.Plugin, error) {
	var secrets map[string]string
	p, err := Change(in.Store, name, func(p *store.Plugin) (err error) {
		for _, key := range unset {
			if err := unsetSetting(p, key); err != nil {
				return err
			}
		}
		if typed, secrets, err = p.Manifest.Unfold(typed); err != nil {
			return err
		}
		for _, key := range lists.Keys(p.Manifest.Secrets) {
			_, setting := p.Manifest.Config[key]
			if _, given := typed[key]; given && !setting {
				return fmt.Errorf("%s is a secret of %s, and no setting: %s", key, name, term.Command("secret", "set", name, key))
			}
		}
		return Grant(p, manifest.Grant{Settings: typed})
	})
	if err != nil {
		return nil, err
	}
	for _, key := range lists.Keys(secrets) {
		if err := in.setSecret(p, key, store.SecretValue{Value: secrets[key]}); err != nil {
			return nil, fmt.Errorf("the settings were changed, but the secret %s was not: %w", key, err)
		}
	}
	return p, nil
}

// storeSecrets sets the request's secrets, and with ask, asks for those still unset.
func (p *Plan) storeSecrets(ctx context.Context, ask bool) error {
	for _, key := range lists.Keys(p.request.Secrets) {
		if err := p.in.setSecret(p.Plugin, key, p.request.Secrets[key]); err != nil {
			return err
		}
	}
	if !ask || !p.NewRelease() {
		return nil
	}
	return p.in.AskSecrets(ctx, p.Plugin, p.Current == nil)
}

// AskSecrets asks for each secret that the installed plugin p is missing, and
// with optional, for those that it can do without.
func (in *Installer) AskSecrets(ctx context.Context, p *store.Plugin, optional bool) error {
	// Every remote plugin has a place for a token, and most never use it.
	return in.askSecrets(ctx, p, optional && !p.Manifest.ABI.Traits().Remote)
}

func (in *Installer) askSecrets(ctx context.Context, p *store.Plugin, optional bool) error {
	secrets := p.Store.Secrets(p)
	infos, err := secrets.List()
	if err != nil {
		return err
	}
	infos = slices.DeleteFunc(infos, func(s store.SecretInfo) bool {
		return len(s.Unbound) == 0 && (s.Source != "" || s.Optional && !optional)
	})
	for _, info := range infos {
		origins, err := secrets.Origins(info.Key)
		if err != nil {
			continue // it waits for a setting, which Needs names
		}
		paragraph(in.UI, "  ", "  ", p.Manifest.Secrets[info.Key].Description)
		typed, err := in.UI.Hidden(ctx, fmt.Sprintf("Secret %s, for %s (empty to set it later):", info.Key, hostfuncs.DescribeOrigins(origins)))
		if err != nil {
			return err
		}
		if typed == "" {
			continue
		}
		value, err := store.ParseSecret([]byte(typed))
		if err == nil {
			err = in.setSecret(p, info.Key, store.SecretValue{Value: value})
		}
		if err != nil {
			in.UI.Warn("the secret was not set: %v", err)
		}
	}
	return nil
}

func (in *Installer) setSecret(p *store.Plugin, key string, value store.SecretValue) error {
	fallback, err := p.Store.Secrets(p).Set(key, value)
	if fallback != nil {
		in.UI.Warn("%v; the secret is in a file that only you can read", fallback)
	}
	return err
}
