package consent

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/oauth"
	"github.com/mcprun/mcprun/internal/state/managed"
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
		needs = append(needs, Need{"a folder", term.Command("grant", p.Name, FolderFlag(p), "FOLDER")})
	}
	for _, s := range Settings(p) {
		if s.From == "required" {
			needs = append(needs, Need{"the setting " + s.Name, term.Command("config", p.Name, s.Name+"=VALUE")})
		}
	}
	needs = append(needs, networkNeeds(p)...) // before the secrets, since setting one may contact the server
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

// networkNeeds names the addresses that the consent screen shows, and that a call
// would be refused all the same.
func networkNeeds(p *store.Plugin) (needs []Need) {
	a, err := p.Access()
	// The user typed a remote server's address, unless a registry's entry gave it.
	if err != nil || p.Manifest.ABI.Traits().Remote && p.Entry == nil || p.Unconfined() {
		return nil
	}
	add := func(what, host, flag, rule string) {
		if need := (Need{what, term.Command("grant", p.Name, flag, rule)}); !slices.Contains(needs, need) && managed.RefuseHost(host) == nil {
			needs = append(needs, need)
		}
	}
	closed := func(host string) bool { return onOwnNetwork(host) && !a.Host(host).Private }
	for _, rule := range a.HTTPRules() {
		if closed(rule.Host()) {
			add("your own grant for the private address "+rule.Host(), rule.Host(), "--http", rule.Origin())
		}
	}
	for _, rule := range a.TCPRules() {
		if closed(rule.Host()) {
			add("your own grant for the private address "+rule.Host(), rule.Host(), "--tcp", rule.String())
		}
	}
	if !p.Manifest.AsksByName() && len(a.HTTPRules()) == 0 { // consent gave it no site
		for _, key := range lists.Keys(p.Manifest.Secrets) {
			for _, rule := range a.SecretRules(key) {
				add("a grant for the site that its secret is for", rule.Host(), "--http", rule.Origin())
			}
		}
	}
	return needs
}

// onOwnNetwork reports whether a host is spelled as this machine or a neighbour. That
// leaves out the addresses of clouds' metadata services, which are never suggested.
func onOwnNetwork(host string) bool {
	address, _ := netip.ParseAddr(host)
	return address.IsLoopback() || address.Is4() && address.IsPrivate() || strings.HasSuffix("."+host, ".localhost")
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

// FolderFlag is how to give p its first folder. A plugin for git is there to commit.
func FolderFlag(p *store.Plugin) string {
	if p.Manifest.Capabilities.Git {
		return "--write"
	}
	return "--read"
}
