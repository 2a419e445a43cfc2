package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/consent"
	"github.com/mcprun/mcprun/internal/manage/oauth"
	"github.com/mcprun/mcprun/internal/state/managed"
	"github.com/mcprun/mcprun/internal/state/policy"
	"github.com/mcprun/mcprun/internal/state/project"
	"github.com/mcprun/mcprun/internal/state/store"
)

// Needs returns what a plugin still needs from the user: a folder, a setting or
// a secret. It is quick, and reads no secret's value.
func Needs(p *store.Plugin) []Finding {
	f := findings{subject: p.Name}
	access, err := p.Access()
	if err != nil {
		return []Finding{FromError(p.Name, err, term.Command("config", p.Name, "KEY=VALUE"))}
	}
	// A bundled plugin that only a flag serves has no record for a command to change.
	ifInstalled := func(command []string, installFlags ...string) string {
		if !p.Installed {
			command = append([]string{"install", p.Name}, installFlags...)
		}
		return term.Command(command...)
	}
	if p.AsksForMore {
		f.add(Warning, term.Command("update", p.Name), "this version asks for permissions that you have not accepted")
	}
	if p.Manifest.Capabilities.Files != "" && len(p.Grant.Paths) == 0 && p.Manifest.AsksByName() {
		flag := consent.FolderFlag(p)
		f.add(Warning, ifInstalled([]string{"grant", p.Name, flag, "FOLDER"}, flag, "FOLDER"), "it works on files, and has been granted no folder")
	}
	for _, path := range access.Paths() {
		fix := "restore the folder, or correct mcprun's command line in the host"
		if p.Installed {
			fix = term.Command("revoke", p.Name, "--read", path.Path)
		}
		if _, err := os.Stat(path.Path); errors.Is(err, fs.ErrNotExist) {
			f.add(Problem, fix, "its folder %s does not exist", path.Path)
		} else if err != nil {
			f.add(Problem, fix, "its folder cannot be opened: %v", err)
		}
	}
	for _, err := range policy.IdleDenies(access.Deny(), access.Paths()) {
		f.add(Warning, "correct the glob where it was given, or take it out", "%v", err)
	}
	for _, name := range access.MissingSettings() {
		f.add(Problem, ifInstalled([]string{"config", p.Name, name + "=VALUE"}, "--config", name+"=VALUE"), "its setting %s has no value", name)
	}
	f.secrets(p)
	if p.Manifest.ABI.Traits().Remote && p.Catalog.Empty() && len(f.list) == 0 {
		if consent.HasToken(p) || oauth.LoggedIn(p) {
			f.add(Problem, term.Command("update", p.Name), "it has no tools, since its server has not yet answered with them")
		} else {
			f.add(Problem, term.Command("login", p.Name), "it has no tools until you have logged in, or set its secret token")
		}
	}
	return f.list
}

// NeedLines gives each of Needs as one short line.
func NeedLines(p *store.Plugin) (lines []string) {
	const maxMessage = 600 // it can quote a file that came with a clone
	for _, need := range Needs(p) {
		lines = append(lines, fmt.Sprintf("%s: %s. To fix it: %s", need.Status, term.Shorten(need.Message, maxMessage), need.Fix))
	}
	return lines
}

func (f *findings) secrets(p *store.Plugin) {
	if len(p.Manifest.Secrets) == 0 {
		return
	}
	secrets, err := p.Store.Secrets(p).List()
	if err != nil {
		f.list = append(f.list, FromError(p.Name, err, "restore that file, or delete it and set the secrets again"))
	}
	for _, secret := range secrets {
		fix := term.Command("secret", "set", p.Name, secret.Key)
		switch {
		case secret.Source == "" && !secret.Optional:
			f.add(Problem, fix, "its secret %s is not set", secret.Key)
		case len(secret.Unbound) > 0:
			f.add(Problem, fix, "its secret %s was set for another address than %s", secret.Key, strings.Join(secret.Unbound, ", "))
		case secret.Env != "":
			f.add(Warning, fix, "its secret %s comes from the variable %s, which many hosts do not pass on", secret.Key, secret.Env)
		}
	}
}

// Plugins checks every plugin in st thoroughly: each file against its digest,
// then what it needs, then load, which is to bring its code out of the cache.
func Plugins(ctx context.Context, st *store.Store, load func(context.Context, *store.Plugin) error) []Finding {
	var list []Finding
	plugins, problems := st.Plugins()
	for _, p := range plugins {
		list = append(list, plugin(ctx, p, load)...)
	}
	for _, p := range problems {
		list = append(list, FromError(p.Name, p.Err, term.Command("remove", p.Name)))
	}
	if st.ProjectDir() != "" {
		for _, p := range project.Pending(st) {
			list = append(list, FromError(p.Name, p.Err, "correct "+project.FileName+", then run "+term.Command("sync")))
		}
	}
	slices.SortStableFunc(list, func(a, b Finding) int { return strings.Compare(a.Subject, b.Subject) })
	return list
}

func plugin(ctx context.Context, p *store.Plugin, load func(context.Context, *store.Plugin) error) []Finding {
	if p.Disabled {
		return []Finding{{p.Name, OK, "switched off", term.Command("enable", p.Name)}}
	}
	if err := managed.Allows(p); err != nil {
		return []Finding{FromError(p.Name, err, "ask whoever manages this machine, or "+term.Command("remove", p.Name))}
	}
	if dir := p.Store.ProjectDir(); dir != "" {
		if err := project.Contained(dir, p.Grant); err != nil {
			return []Finding{FromError(p.Name, err, "replace the link with a folder, or correct "+project.FileName)}
		}
	}
	repair := term.Command("update", p.Name)
	if err := p.Store.Verify(&p.Record); err != nil {
		return []Finding{FromError(p.Name, err, repair)}
	}
	list := append(Needs(p), nativeServer(p)...)
	if p.Manifest.ABI.Traits().Remote {
		if err := oauth.Check(ctx, p); err != nil {
			list = append(list, FromError(p.Name, err, term.Command("login", p.Name)))
		}
	}
	if p.ModuleDigest != "" && Healthy(list) {
		if err := load(ctx, p); err != nil {
			list = append(list, FromError(p.Name, err, repair))
		}
	}
	if len(list) > 0 {
		return list
	}
	origin := "unsigned"
	switch {
	case p.Bundled:
		origin = "bundled"
	case p.Publisher != "":
		origin = "signed by " + strings.TrimPrefix(p.Publisher.Short(), "key ")
	case p.Manifest.ABI.Traits().Remote:
		origin = "remote"
	}
	if p.Store.ProjectDir() != "" {
		origin += ", this project's"
	}
	return []Finding{{p.Name, OK, p.Manifest.Version + ", " + origin + ", " + term.Count(len(p.Catalog.Tools), "tool") + ", confinement " + p.Manifest.Confinement(), ""}}
}

// Home checks config.toml and the compilation cache.
func Home(st *store.Store) []Finding {
	f := findings{subject: "cache"}
	if _, err := st.Config(); err != nil {
		f.list = append(f.list, FromError("config.toml", err, "correct that line, or delete the file to get the defaults"))
	}
	f.list = append(f.list, splitHome(st.Home())...)
	if _, err := os.Stat(st.Home()); errors.Is(err, fs.ErrNotExist) {
		return append(f.list, Finding{"home", OK, st.Home() + " will be made when it is needed", ""})
	}
	err := os.MkdirAll(st.CacheDir(), 0o700)
	if err == nil {
		var probe string
		probe, err = os.MkdirTemp(st.CacheDir(), "doctor")
		_ = os.Remove(probe)
	}
	if err != nil {
		f.add(Warning, "make "+st.CacheDir()+" a folder that you can write to", "it cannot be written, so every start compiles again: %v", err)
	} else {
		f.add(OK, "", "%s", st.CacheDir())
	}
	return f.list
}
