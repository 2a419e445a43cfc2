package consent

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/manage/grants"
	"github.com/mcprun/mcprun/internal/state/credential"
	"github.com/mcprun/mcprun/internal/state/managed"
	"github.com/mcprun/mcprun/internal/state/policy"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
)

// powers returns what p can reach, as phrases that complete "It can".
func powers(p *store.Plugin, a *manifest.Access) []string {
	can := append(nativePowers(p.Manifest), filePowers(p, a)...)
	if p.Manifest.ABI.Traits().Remote { // it reaches nothing but its service
		can = append(can, "pass your calls to the service at "+credential.Redact(p.Manifest.URL)+", whose own behaviour cannot be sandboxed")
	} else {
		for _, rule := range a.HTTPRules() {
			can = append(can, httpPower(rule))
		}
	}
	for _, rule := range a.TCPRules() {
		can = append(can, "open connections to "+strings.Replace(rule.String(), "*:", "any public host, on port ", 1)+" and send anything")
	}
	for _, rule := range slices.Concat(p.Grant.Accepted.HTTP, p.Grant.Accepted.TCP) {
		if unset(rule, a) {
			can = append(can, "reach "+rule+", once you have set that")
		}
	}
	can = append(can, gitPowers(a)...)
	if a.Storage() {
		can = append(can, "keep data of its own between calls, in a private folder")
	}
	if env := a.Env(); len(env) == 1 {
		can = append(can, "read your environment variable "+env[0])
	} else if len(env) > 1 {
		can = append(can, "read your environment variables "+strings.Join(env, ", "))
	}
	for _, name := range p.Manifest.Capabilities.Client {
		if a.Client(name) {
			can = append(can, clientPower(name))
		}
	}
	for _, key := range lists.Keys(p.Manifest.Secrets) {
		can = append(can, secretPower(key, a))
	}
	return lists.Union(append(can, limitPowers(p)...), nil)
}

func unset(rule string, a *manifest.Access) bool {
	settings := a.Settings()
	return slices.ContainsFunc(manifest.Placeholders(rule), func(name string) bool { return settings[name] == "" })
}

func filePowers(p *store.Plugin, a *manifest.Access) []string {
	can := []string{}
	paths := a.Paths()
	for _, path := range paths {
		verb, writable := "read", path
		if writable.Write = true; path.Write {
			verb = "read, change and delete"
		} else if slices.Contains(paths, writable) {
			continue
		}
		phrase := verb + " your files in " + path.Path
		if path.Guest != "" {
			phrase += " (which it sees as " + path.Guest + ")"
		}
		can = append(can, phrase)
	}
	if len(paths) > 0 && len(a.Deny()) > 0 {
		can[len(can)-1] += "; but, in any folder, none that match " + strings.Join(a.Deny(), ", ")
	}
	if len(paths) == 0 && WantsFiles(p) {
		verb := "read"
		if p.Manifest.Capabilities.Files == manifest.FilesWrite {
			verb = "read and write"
		}
		can = append(can, verb+" your files, only in folders that you choose (none so far)")
	}
	return can
}

// WantsFiles reports whether the plugin's author asked for folders.
func WantsFiles(p *store.Plugin) bool {
	return p.Manifest.Capabilities.Files != "" && p.Manifest.AsksByName()
}

func httpPower(rule manifest.HTTPRule) string {
	where := grants.Address(rule)
	if rule.Host() == "*" {
		where = "any site on the internet"
	}
	methods := rule.Methods()
	switch others := lists.Minus(methods, []string{http.MethodGet, http.MethodHead}); {
	case len(methods) == 0:
		return "read from and send data to " + where
	case len(others) == 0:
		return "read from " + where
	case slices.Equal(others, []string{"READ-POST"}):
		return "send queries to " + where + " (READ-POST: POST requests that are taken to only read)"
	}
	return fmt.Sprintf("send data to %s (%s)", where, strings.Join(methods, ", "))
}

func clientPower(name string) string {
	switch name {
	case "elicitation":
		return "ask you questions through your AI app (elicitation)"
	case "sampling":
		return "ask your AI model for answers, at your cost (sampling)"
	}
	return "learn which folders your AI app has open (roots)"
}

func secretPower(key string, a *manifest.Access) string {
	secret := a.Manifest().Secrets[key]
	if a.Manifest().ABI.Traits().Remote && secret.Optional && !secret.Expose {
		return fmt.Sprintf("use your login, or your secret %q, if you give one: mcprun sends it to that service alone", key)
	}
	if secret.Expose {
		return fmt.Sprintf("see your secret %q: it is handed to the plugin, which can send it wherever it can reach", key)
	}
	var places []string
	for _, rule := range a.SecretRules(key) {
		places = append(places, rule.Origin())
	}
	places = lists.Union(places, lists.Filter(secret.For, func(rule string) bool { return unset(rule, a) }))
	if len(places) == 0 {
		return fmt.Sprintf("use your secret %q without seeing it", key)
	}
	return fmt.Sprintf("use your secret %q without seeing it: mcprun adds it to requests to %s", key, strings.Join(places, ", "))
}

func limitPowers(p *store.Plugin) (can []string) {
	usual, limits := manifest.DefaultLimits(), policy.LimitsOf(p)
	if limits.Memory > usual.Memory {
		can = append(can, fmt.Sprintf("use %s of memory, above the usual %s", limits.Memory, usual.Memory))
	}
	if limits.Timeout > usual.Timeout {
		can = append(can, fmt.Sprintf("take %s for a call, above the usual timeout of %s", limits.Timeout, usual.Timeout))
	}
	if limits.Concurrency > usual.Concurrency && !p.Bundled { // for mcprun's own plugins, that is its tuning
		can = append(can, fmt.Sprintf("run %d calls at once, each with memory of its own", limits.Concurrency))
	}
	return can
}

// notGranted lists what the manifest declares and the user has not accepted.
func notGranted(p *store.Plugin) (list []string) {
	c := grants.Without(p.Manifest.Consent(), p.Grant).Accepted
	c.HTTP = lists.Minus(c.HTTP, p.Grant.HTTP)
	if c.Storage {
		list = append(list, "storage")
	}
	if c.Git {
		list = append(list, "git")
	}
	for kind, values := range map[string][]string{"http": c.HTTP, "tcp": c.TCP, "env": c.Env, "client": c.Client} {
		for _, value := range values {
			list = append(list, kind+" "+value)
		}
	}
	slices.Sort(list)
	return list
}

// dangers returns a warning for each pair of powers that is worse than its parts,
// and for a power that the managed policy takes away.
func dangers(p *store.Plugin, a *manifest.Access) (warnings []string) {
	anySite, someSite := reach(p, a)
	exposed := slices.ContainsFunc(lists.Keys(p.Manifest.Secrets), func(key string) bool { return p.Manifest.Secrets[key].Expose })
	files := len(a.Paths()) > 0 || WantsFiles(p)
	for _, pair := range []struct {
		holds   bool
		warning string
	}{
		{files && anySite, "it reads your files and reaches any site, so it could send them to anyone."},
		{files && someSite && !anySite, "it reads your files and uses the network, so it could send them to the hosts above."},
		{a.CanWrite() && anySite, "it changes your files and reaches any site, so it could put anything from the internet in them."},
		{exposed && anySite, "it sees your secret and reaches any site, so it could send it to anyone."},
		{len(a.Env()) > 0 && anySite, "it reads environment variables and reaches any site, so it could send them to anyone."},
		{a.Client("sampling") && anySite, "it asks your AI model and reaches any site, so it could pass the answers on."},
	} {
		if pair.holds {
			warnings = append(warnings, pair.warning)
		}
	}
	if err := forbidden(a); err != nil {
		warnings = append(warnings, "a part of its grant has no effect: "+err.Error()+".")
	}
	return warnings
}

// forbidden returns the managed policy's refusal of a folder or host that the screen lists.
func forbidden(a *manifest.Access) error {
	rules, _ := managed.Current() // one that cannot be read stops whatever would run
	err := rules.CheckGrant(manifest.Grant{Paths: a.Paths()})
	for _, rule := range a.HTTPRules() {
		err = cmp.Or(err, rules.CheckHost(rule.Host()))
	}
	for _, rule := range a.TCPRules() {
		err = cmp.Or(err, rules.CheckHost(rule.Host()))
	}
	return err
}

// reach reports whether the plugin can reach every public host, and any at all.
func reach(p *store.Plugin, a *manifest.Access) (anySite, someSite bool) {
	anySite = slices.ContainsFunc(a.HTTPRules(), func(r manifest.HTTPRule) bool { return r.Host() == "*" }) ||
		slices.ContainsFunc(a.TCPRules(), func(r manifest.TCPRule) bool { return r.Host() == "*" })
	g := p.Grant
	return anySite, len(g.HTTP)+len(g.TCP)+len(g.Accepted.HTTP)+len(g.Accepted.TCP) > 0
}

// Reach names the kinds of thing that p is granted, in a few words for a table.
func Reach(p *store.Plugin) []string {
	a, err := p.Access()
	if err != nil {
		return nil
	}
	var kinds []string
	if p.Unconfined() {
		return []string{"everything"}
	}
	if a.CanWrite() {
		kinds = append(kinds, "writes files")
	} else if len(a.Paths()) > 0 {
		kinds = append(kinds, "reads files")
	} else if WantsFiles(p) && !p.Installed {
		kinds = append(kinds, "chosen folders")
	}
	if anySite, someSite := reach(p, a); anySite {
		kinds = append(kinds, "any site")
	} else if someSite {
		kinds = append(kinds, "named hosts")
	}
	if a.Git() && a.CanWrite() {
		kinds = append(kinds, "commits")
	}
	if a.Storage() {
		kinds = append(kinds, "storage")
	}
	if len(p.Manifest.Secrets) > 0 {
		kinds = append(kinds, "secrets")
	}
	return kinds
}
