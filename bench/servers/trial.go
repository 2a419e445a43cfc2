package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"log"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/testkit"
	"github.com/mcprun/mcprun/internal/testkit/databases"
	"github.com/mcprun/mcprun/manifest"
)

// plugin is the name that every server is installed under.
const plugin = "it"

// services start real programs, such as a database, until t's cleanup. Each returns
// pairs of a name in a row and what it stands for, as in "$PORT", "3306".
var services = map[string]func(t testkit.T) []string{
	"mariadb": func(t testkit.T) []string {
		const ferries = "CREATE TABLE ferries (name TEXT, seats INT);\nINSERT INTO ferries VALUES ('Queen of Nanaimo', 1004), ('Nicola', 96);"
		return []string{"$PORT", databases.StartMariaDB(t, ferries).Port}
	},
	"postgres": func(t testkit.T) []string { return []string{"$PORT", databases.StartPostgres(t).Port} },
	"redis":    func(t testkit.T) []string { return []string{"$PORT", databases.StartRedis(t).Port} },
	// $KEY is an RSA key, as it stands in a JSON string.
	"key": func(testkit.T) []string {
		_, key := databases.Certificate()
		return []string{"$KEY", strings.ReplaceAll(key, "\n", `\n`)}
	},
}

// A trial is one run of a row, by a new user.
type trial struct {
	row
	T       *testkit.Standalone
	verbose bool
	home    *testkit.Home
	// tools is how many the server was installed with.
	tools int
}

func (t *trial) run() error {
	t.home = testkit.NewHome(t.T)
	t.home.Env = append(t.home.Env, "npm_config_prefer_offline=true")
	if t.source == "pypi:" {
		t.home.UseUV()
	}
	names := []string{"$DIR", filepath.ToSlash(t.T.TempDir())}
	if t.Service != "" {
		names = append(names, services[t.Service](t.T)...)
	}
	expand := strings.NewReplacer(names...).Replace
	for name, text := range t.Files {
		testkit.WriteFile(t.T, expand("$DIR/"+name), expand(text))
	}
	t.home.Configure(testkit.Impersonate(t.T, standIn{t.Answers, t.verbose}))

	install := []string{"install", t.source + t.Package, "--as", plugin, "--unsigned", "--yes"}
	for _, arg := range t.Install {
		install = append(install, expand(arg))
	}
	screen, err := t.mcprun("", install...)
	if err != nil {
		return err
	}
	if t.Warning != "" {
		if !strings.Contains(screen.Output(), t.Warning) {
			return fmt.Errorf("install did not say %q\n%s", t.Warning, screen.Output())
		}
		return nil
	}
	for _, text := range append(t.Unwanted, "cannot run in Wasm") {
		if strings.Contains(screen.Output(), text) {
			return fmt.Errorf("install said %q\n%s", text, screen.Output())
		}
	}
	for _, key := range slices.Sorted(maps.Keys(t.Secrets)) {
		if _, err := t.mcprun(expand(t.Secrets[key]), "secret", "set", plugin, key); err != nil {
			return err
		}
	}
	var summary struct{ Tools []json.RawMessage }
	if err := json.Unmarshal([]byte(t.home.Run("inspect", plugin, "--json").Stdout), &summary); err != nil {
		return fmt.Errorf("inspect: %w", err)
	}
	t.tools = len(summary.Tools)
	return t.call(expand(cmp.Or(t.Arguments, "{}")))
}

func (t *trial) call(arguments string) error {
	result, err := t.mcprun("", "call", manifest.ClientName(plugin, t.Tool), "--args", arguments)
	if err != nil {
		return err
	}
	for _, text := range t.Want {
		if !strings.Contains(result.Stdout, text) {
			return fmt.Errorf("the result lacks %q\n%.2000s", text, result.Output())
		}
	}
	return nil
}

func (t *trial) mcprun(stdin string, args ...string) (testkit.Result, error) {
	result := t.home.RunInput(stdin, args...)
	if t.verbose {
		log.Printf("$ mcprun %s\n%.20000s", strings.Join(args, " "), result.Output())
	}
	if result.Code != 0 {
		return result, fmt.Errorf("%s exits with %d\n%s", args[0], result.Code, result.Output())
	}
	return result, nil
}
