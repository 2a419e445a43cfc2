package consent

import (
	"slices"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/oauth"
	"github.com/mcprun/mcprun/internal/state/store"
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
	if WantsFiles(p) && len(p.Grant.Paths) == 0 {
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
	if p.Unlisted() && !p.Manifest.ABI.Traits().Remote && len(needs) == 0 {
		return []Need{{"its list of tools", term.Command("update", p.Name)}}
	}
	return append(needs, remoteNeeds(p)...)
}

// TellNeeds gives the user a line for each need.
func TellNeeds(ui User, needs []Need) {
	for _, need := range needs {
		ui.Printf("It needs %s: %s\n", need.What, need.Command)
	}
}

// remoteNeeds returns the next step for an Unlisted plugin, if Needs would
// otherwise name none.
func remoteNeeds(p *store.Plugin) []Need {
	switch {
	case !p.Unlisted():
		return nil
	case HasToken(p) || oauth.LoggedIn(p):
		return []Need{{"its list of tools", term.Command("update", p.Name)}}
	case !p.Manifest.Secrets[RemoteToken].Optional:
		return nil
	}
	return []Need{{"a login", term.Command("login", p.Name)}, {"a token instead, if the service gave you one", term.Command("secret", "set", p.Name, RemoteToken)}}
}

// HasToken reports whether a remote plugin has been given its secret token.
func HasToken(p *store.Plugin) bool {
	secrets, _ := p.Store.Secrets(p).List() // a damaged file is reported when it is used
	return slices.ContainsFunc(secrets, func(s store.SecretInfo) bool { return s.Key == RemoteToken && s.Source != "" })
}

// RemoteToken is the key of a remote server's static token.
const RemoteToken = "token"
