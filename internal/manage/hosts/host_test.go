package hosts

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func machine(system, home string, env map[string]string, existing ...string) Machine {
	return Machine{
		OS: system, Home: home,
		Getenv: func(name string) string { return env[name] },
		Exists: func(path string) bool { return slices.Contains(existing, path) },
	}
}

func lookup(t testing.TB, name string) Host {
	t.Helper()
	host, err := Lookup(name)
	if err != nil {
		t.Fatal(err)
	}
	return host
}

// connected returns a new file with mcprun's entry, which must read back.
func connected(t *testing.T, file File, command string, args []string) []byte {
	config, err := file.Parse(nil)
	if err != nil {
		t.Fatal(err)
	}
	if err := config.Set(EntryName, command, args); err != nil {
		t.Fatal(err)
	}
	if entry, _ := config.Server(EntryName); entry.Command != command || !slices.Equal(entry.Args, args) {
		t.Errorf("%s reads back as %q %q", file.Path, entry.Command, entry.Args)
	}
	return config.Bytes()
}

func TestEveryHostGetsItsOwnFileAndSpellingOnEverySystem(t *testing.T) {
	systems := []struct{ name, home, binary, data, project string }{
		{"linux", "/home/ana", "/usr/bin/mcprun", "/home/ana/.local/share/mcprun", "/home/ana/app"},
		{"darwin", "/Users/ana", "/opt/homebrew/bin/mcprun", "/Users/ana/Library/Application Support/mcprun", "/Users/ana/app"},
		{"windows", `C:\Users\ana`, `C:\Program Files\mcprun\mcprun.exe`, `C:\Users\ana\AppData\Local\mcprun`, `D:\app`},
	}
	for _, host := range All() {
		t.Run(host.Name, func(t *testing.T) {
			var got strings.Builder
			write := func(system string, file File, command string, args []string) {
				fmt.Fprintf(&got, "-- %s: %s --\n%s", system, file.Path, connected(t, file, command, args))
			}
			for _, system := range systems {
				m := machine(system.name, system.home, nil)
				args, _ := host.UserFile(m).UserArgs(system.data, []string{"--with=memory"})
				write(system.name, host.UserFile(m), system.binary, args)
				if file, ok := host.ProjectFile(m, system.project); ok {
					args, _ := file.ProjectArgs(nil)
					write(system.name, file, EntryName, args)
				}
			}
			golden := filepath.Join("testdata", host.Name+".golden")
			if *update {
				if err := os.WriteFile(golden, []byte(got.String()), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(golden)
			if err != nil || strings.ReplaceAll(string(want), "\r\n", "\n") != got.String() {
				t.Errorf("differs from %s (%v):\n%s", golden, err, got.String())
			}
		})
	}
}

func TestUserFileFollowsTheHostsOwnRules(t *testing.T) {
	const packaged = `C:\Users\ana\AppData\Local\Packages\Claude_pzs8sxrjxfjjc`
	for _, c := range []struct {
		host    string
		machine Machine
		want    string
	}{
		{"claude-code", machine("linux", "/h", map[string]string{"CLAUDE_CONFIG_DIR": "/c"}), "/c/.claude.json"},
		{"codex", machine("linux", "/h", map[string]string{"CODEX_HOME": "/c/"}), "/c/config.toml"},
		{"vscode", machine("linux", "/h", map[string]string{"XDG_CONFIG_HOME": "/x"}), "/x/Code/User/mcp.json"},
		{"vscode", machine("windows", `C:\h`, map[string]string{"APPDATA": `\\srv\ana`}), `\\srv\ana\Code\User\mcp.json`},
		{"opencode", machine("linux", "/h", nil, "/h/.config/opencode/opencode.jsonc"), "/h/.config/opencode/opencode.jsonc"},
		{"claude-desktop", machine("linux", "/h", nil, "/h/.config/claude/claude_desktop_config.json"), "/h/.config/claude/claude_desktop_config.json"},
		{"claude-desktop", machine("windows", `C:\Users\ana`, nil, packaged), packaged + `\LocalCache\Roaming\Claude\claude_desktop_config.json`},
	} {
		if got := lookup(t, c.host).UserFile(c.machine).Path; got != c.want {
			t.Errorf("%s: got %s, want %s", c.host, got, c.want)
		}
	}
}

func TestOnlyAHostThatLeftItsFolderIsFound(t *testing.T) {
	m := machine("linux", "/h", nil, "/h", "/h/.config", "/h/.cursor", "/h/.codex/config.toml")
	var found []string
	for _, host := range All() {
		if host.Found(m) {
			found = append(found, host.Name)
		}
	}
	if !slices.Equal(found, []string{"cursor", "codex"}) {
		t.Errorf("found %q", found)
	}
}

func TestVariablesExpandAsInTheHost(t *testing.T) {
	m := machine("linux", "/h", map[string]string{"T": "x"})
	for _, c := range []struct{ host, value, want string }{
		{"claude-code", "${T}/${U:-d}/$T", "x/d/$T"},
		{"cursor", "${userHome}${/}${env:T}", "/h/x"},
		{"gemini", "$T-${T}", "x-x"},
		{"opencode", "{env:T}", "x"},
	} {
		if got, err := lookup(t, c.host).UserFile(m).Expand(c.value); got != c.want || err != nil {
			t.Errorf("%s: %s gave %q, %v", c.host, c.value, got, err)
		}
	}
	if _, err := lookup(t, "vscode").UserFile(m).Expand("${input:token}"); err == nil {
		t.Error("a value that only the host knows was expanded")
	}
}
