package migrate

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/manifest"
)

// This file maps well-known servers to the bundled plugins that replace them.

func (l launch) filesystem() (Move, error) {
	if len(l.args) == 0 {
		return Move{}, errors.New("it takes its folders from the host, and mcprun shares only folders that you name")
	}
	m := Move{Source: "fs"}
	for _, arg := range l.args {
		path, err := l.path(arg)
		if err != nil {
			return Move{}, err
		}
		if _, err := os.Stat(path); err != nil {
			return Move{}, fmt.Errorf("its folder %s does not exist", path)
		}
		m.Grant.Paths = append(m.Grant.Paths, manifest.PathGrant{Path: path, Write: true})
	}
	return m, nil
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

func (l launch) postgres() (Move, error) {
	notURL := errors.New("its argument is not a postgresql:// address with a host")
	if len(l.args) != 1 {
		return Move{}, notURL
	}
	// The parser's own error would quote the password.
	u, err := url.Parse(l.args[0])
	if err != nil || !strings.HasPrefix(u.Scheme, "postgres") || u.Hostname() == "" {
		return Move{}, notURL
	}
	query := u.Query()
	user := cmp.Or(query.Get("user"), u.User.Username(), l.env["PGUSER"], l.file.Machine.Getenv("USER"))
	m := Move{Source: "postgres", Grant: manifest.Grant{Settings: map[string]string{}}, Secrets: map[string]string{}}
	for name, value := range map[string]string{
		"host":     u.Hostname(),
		"port":     cmp.Or(u.Port(), l.env["PGPORT"]),
		"database": cmp.Or(strings.TrimPrefix(u.Path, "/"), l.env["PGDATABASE"], user),
		"user":     user,
		"sslmode":  cmp.Or(query.Get("sslmode"), l.env["PGSSLMODE"]),
	} {
		if value != "" {
			m.Grant.Settings[name] = value
		}
	}
	password, _ := u.User.Password()
	if password = cmp.Or(query.Get("password"), password, l.env["PGPASSWORD"]); password != "" {
		m.Secrets["password"] = password
	}
	for option := range query {
		if option != "sslmode" && option != "user" && option != "password" && option != "application_name" {
			return Move{}, fmt.Errorf("its address has the option %s, which the postgres plugin lacks", option)
		}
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
	m := Move{Source: "github", Secrets: map[string]string{"token": token}, Note: "has fewer, broader tools"}
	base := l.env["GITHUB_API_URL"]
	if host := strings.Trim(strings.TrimPrefix(l.env["GITHUB_HOST"], "https://"), "/"); strings.HasSuffix(host, ".ghe.com") {
		base = "https://api." + host
	} else if host != "" && host != "github.com" {
		base = "https://" + host + "/api/v3"
	}
	if base != "" {
		m.Grant.Settings = map[string]string{"base_url": base}
	}
	return m, nil
}
