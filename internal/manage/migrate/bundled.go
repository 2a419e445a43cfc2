package migrate

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/bundled"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
)

// This file maps well-known servers to the bundled plugins that replace them.

func (l launch) filesystem() (Move, error) {
	if len(l.args) == 0 {
		return Move{}, errors.New("it takes its folders from the host, and mcprun shares only folders that you name")
	}
	m := Move{Source: "fs"}
	var missing error
	for _, arg := range l.args {
		path, err := l.path(arg)
		if err != nil {
			return Move{}, err
		}
		if _, err := os.Stat(path); err != nil {
			missing = fmt.Errorf("its folder %s does not exist", path)
			m.addNote("leaves out " + path + ", which does not exist")
			continue
		}
		m.Grant.Paths = append(m.Grant.Paths, manifest.PathGrant{Path: path, Write: true})
	}
	if len(m.Grant.Paths) == 0 {
		return Move{}, missing
	}
	return m, nil
}

// option returns the value of one of the server's options, or "".
func (l launch) option(name string) string {
	for i, arg := range l.args {
		if value, joined := strings.CutPrefix(arg, name+"="); joined {
			return value
		} else if arg == name && i+1 < len(l.args) {
			return l.args[i+1]
		}
	}
	return ""
}

func (l launch) fetch() (Move, error) {
	if l.option("--proxy-url") != "" {
		return Move{}, errors.New(`its option "--proxy-url" would be lost, and its requests would go around that proxy`)
	}
	return Move{Source: "fetch", Note: "reaches public addresses only"}, nil
}

func (l launch) time() Move {
	m := Move{Source: "time"}
	if zone := cmp.Or(l.option("--local-timezone"), l.env["TZ"]); zone != "" {
		m.Grant.Settings = map[string]string{"timezone": zone}
	}
	return m
}

// memory finds the server's graph. Unless told otherwise the server keeps it
// beside its own code, which is in npx's cache.
func (l launch) memory() (Move, error) {
	machine := l.file.Machine
	named := machine.ExpandHome(l.env["MEMORY_FILE_PATH"])
	if filepath.IsAbs(named) {
		if !machine.Exists(named) {
			named = ""
		}
		return Move{Source: "memory", MemoryFile: named}, nil
	}
	cache := filepath.Join(machine.Home, ".npm")
	if machine.OS == "windows" {
		cache = filepath.Join(machine.Getenv("LOCALAPPDATA"), "npm-cache")
	}
	cache = filepath.Join(cmp.Or(l.env["npm_config_cache"], machine.Getenv("npm_config_cache"), cache), "_npx")
	installs, _ := os.ReadDir(cache)
	var found []string
	for _, install := range installs {
		code := filepath.Join(cache, install.Name(), "node_modules", l.name, "dist")
		for _, name := range []string{cmp.Or(named, "memory.jsonl"), cmp.Or(named, "memory.json")} {
			if path := filepath.Join(code, name); machine.Exists(path) {
				found = append(found, path)
				break
			}
		}
	}
	switch len(found) {
	case 0:
		return Move{Source: "memory", Note: "starts empty, as no memory file was found"}, nil
	case 1:
		return Move{Source: "memory", MemoryFile: found[0]}, nil
	}
	return Move{}, fmt.Errorf("it has several memory files; set MEMORY_FILE_PATH in its entry to one of %s", strings.Join(found, ", "))
}

// postgres reads the URL as `mcprun config postgres url=…` does, and takes what
// it leaves out from libpq's variables.
func (l launch) postgres() (Move, error) {
	if len(l.args) != 1 {
		return Move{}, errors.New("it does not have one argument, a postgresql:// address")
	}
	plugin, err := bundled.Open("postgres")
	if err != nil {
		return Move{}, err
	}
	declared, err := manifest.Parse(plugin.Manifest)
	if err != nil {
		return Move{}, err
	}
	for _, name := range []string{"user", "port"} {
		declared.Config[name] = manifest.Setting{} // the variables come before the plugin's defaults
	}
	settings, secrets, err := declared.Unfold(map[string]string{"url": l.args[0]})
	if err != nil {
		return Move{}, fmt.Errorf("its address cannot be used: %w", err)
	}
	settings["user"] = cmp.Or(settings["user"], l.env["PGUSER"], l.file.Machine.Getenv("USER"))
	settings["port"] = cmp.Or(settings["port"], l.env["PGPORT"])
	settings["database"] = cmp.Or(settings["database"], l.env["PGDATABASE"], settings["user"])
	settings["sslmode"] = cmp.Or(settings["sslmode"], l.env["PGSSLMODE"])
	for _, option := range strings.Fields("options sslrootcert sslcert sslkey sslcrl channel_binding require_auth ssl_min_protocol_version gssencmode") {
		value := l.env["PG"+strings.ToUpper(strings.ReplaceAll(option, "_", ""))]
		if value != "" && !strings.Contains("&"+settings["parameters"], "&"+option+"=") {
			value = strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
			settings["parameters"] = strings.TrimPrefix(settings["parameters"]+"&"+option+"="+value, "&")
		}
	}
	maps.DeleteFunc(settings, func(_, value string) bool { return value == "" })
	m := Move{Source: "postgres", Grant: manifest.Grant{Settings: settings}}
	if password := cmp.Or(secrets["password"], l.env["PGPASSWORD"]); password != "" {
		m.Secrets = map[string]store.SecretValue{"password": {Value: password}}
	}
	if slices.Contains([]string{"prefer", "require", "verify-ca"}, settings["sslmode"]) || strings.Contains("&"+settings["parameters"], "&ssl=") {
		// node-postgres takes each of these for verify-full.
		m.Note = "checks the server's certificate and name only with sslmode=verify-full, as psql does"
	}
	return m, nil
}

func (l launch) github() (Move, error) {
	token := cmp.Or(l.env["GITHUB_PERSONAL_ACCESS_TOKEN"], l.env["GITHUB_TOKEN"])
	if token == "" {
		return Move{}, errors.New("its entry has no GITHUB_PERSONAL_ACCESS_TOKEN")
	}
	limits := []string{"GITHUB_READ_ONLY", "GITHUB_TOOLSETS", "GITHUB_TOOLS", "GITHUB_EXCLUDE_TOOLS", "GITHUB_LOCKDOWN_MODE"}
	if len(l.args) > 1 || slices.ContainsFunc(limits, func(name string) bool { return l.env[name] != "" }) {
		return Move{}, errors.New("its options choose among its tools, and would be lost")
	}
	m := Move{Source: "github", Secrets: map[string]store.SecretValue{"token": {Value: token}}, Note: "has fewer, broader tools"}
	base := cmp.Or(githubAPI(l.env["GITHUB_HOST"]), l.env["GITHUB_API_URL"])
	if base != "" {
		m.Grant.Settings = map[string]string{"base_url": base}
	}
	return m, nil
}

// githubAPI returns the API's address for a GITHUB_HOST, or "" for github.com.
func githubAPI(host string) string {
	scheme, rest, found := strings.Cut(strings.ToLower(strings.TrimSpace(host)), "://")
	if !found {
		scheme, rest = "https", scheme
	}
	switch host, _, _ = strings.Cut(rest, "/"); {
	case slices.Contains([]string{"", "github.com", "www.github.com", "api.github.com"}, host):
		return ""
	case strings.HasSuffix(host, ".ghe.com"):
		return scheme + "://api." + strings.TrimPrefix(host, "api.")
	}
	return scheme + "://" + host + "/api/v3"
}
