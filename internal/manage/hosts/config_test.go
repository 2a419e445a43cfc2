package hosts

import (
	"encoding/binary"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"
)

const commentedJSON = `// my settings
{
	"theme": "dark", /* not "light" */
	"mcpServers": {
		// work
		"db": { "command": "npx", "args": ["-y", "db"], "env": { "PORT": 5432 } } // pinned
	},
	"big": 12345678901234567890
}
`

const commentedTOML = `# my settings
notes = """
[mcp_servers.mcprun]
"""

[mcp_servers.db] # work
command = "npx"
args = [
  "-y", # quiet
  "db",
]

[mcp_servers.db.env]
PORT = 5432

# keep this
[tui]
theme = 'dark'
`

func parse(t *testing.T, host, text string) *Config {
	t.Helper()
	config, err := File{Host: lookup(t, host), Path: "config"}.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return config
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAddingThenRemovingGivesBackEveryByte(t *testing.T) {
	for name, c := range map[string]struct{ host, text string }{
		"comments":       {"cursor", commentedJSON},
		"CRLF":           {"cursor", strings.ReplaceAll(commentedJSON, "\n", "\r\n")},
		"BOM":            {"cursor", byteOrderMark + commentedJSON},
		"trailing comma": {"cursor", strings.Replace(commentedJSON, "} // pinned", "}, // pinned", 1)},
		"one line":       {"cursor", `{"mcpServers":{"db":{"command":"x"}}}`},
		"empty list":     {"cursor", "{\n  \"mcpServers\": {}\n}"},
		"only a comment": {"cursor", "{\"mcpServers\": {\n // none yet\n}} // end"},
		"TOML":           {"codex", commentedTOML},
		"TOML CRLF BOM":  {"codex", byteOrderMark + strings.ReplaceAll(commentedTOML, "\n", "\r\n")},
		"TOML dotted":    {"codex", "[mcp_servers]\ndb.command = 'x'\nweb = { url = 'u' }\n"},
	} {
		t.Run(name, func(t *testing.T) {
			config := parse(t, c.host, c.text)
			check(t, config.Set(EntryName, "/bin/mcprun", []string{"serve"}))
			once := string(config.Bytes())
			if strings.Contains(c.text, "\r") && strings.Count(once, "\r\n") != strings.Count(once, "\n") {
				t.Errorf("mixed line endings: %q", once)
			}
			config = parse(t, c.host, once)
			check(t, config.Set(EntryName, "/bin/mcprun", []string{"serve"}))
			if config.Edited() {
				t.Error("a second time changed the file")
			}
			check(t, config.Remove(EntryName))
			if got := string(config.Bytes()); got != c.text {
				t.Errorf("after adding:\n%s\nafter removing:\n%s", once, got)
			}
		})
	}
}

func TestAnEmptyFileGetsOneEntry(t *testing.T) {
	for _, text := range []string{"", " \n", "// nothing yet", "{}", `{"mcpServers": null}`, byteOrderMark} {
		config := parse(t, "cursor", text)
		check(t, config.Set(EntryName, "m", nil))
		if servers := parse(t, "cursor", string(config.Bytes())).Servers(); len(servers) != 1 || servers[0].Command != "m" {
			t.Errorf("%q became %s", text, config.Bytes())
		}
	}
}

func TestANewCommandKeepsWhatTheUserAddedToTheEntry(t *testing.T) {
	for host, text := range map[string]string{
		"cursor": `{"mcpServers": {"mcprun": {"command": "old", /* mine */ "env": {"A": "1"}, "args": ["old"], "timeout": 9}}}`,
		"codex":  "[mcp_servers.mcprun]\ncommand = \"old\" # mine\nargs = [\"old\"]\nenv.A = '1'\ntimeout = 9\n",
	} {
		config := parse(t, host, text)
		check(t, config.Set(EntryName, "new", []string{"new"}))
		if got := string(config.Bytes()); got != strings.ReplaceAll(text, "old", "new") {
			t.Errorf("%s: %s", host, got)
		}
	}
}

func TestRemovingAnEntryKeepsTheCommentsAroundItAndCanBeUndone(t *testing.T) {
	for host, c := range map[string][]string{
		"cursor": {commentedJSON, "// work", "// my settings", "pinned"},
		"codex":  {commentedTOML, "# keep this", "# my settings", "[mcp_servers.mcprun]"},
	} {
		config := parse(t, host, c[0])
		check(t, config.Remove("db"))
		got := string(config.Bytes())
		if strings.Contains(got, "npx") || strings.Contains(got, "PORT") || slices.ContainsFunc(c[1:], func(s string) bool { return !strings.Contains(got, s) }) {
			t.Errorf("%s: %s", host, got)
		}
		earlier := parse(t, host, c[0])
		check(t, config.Restore("db", earlier))
		if !reflect.DeepEqual(parse(t, host, string(config.Bytes())).document, earlier.document) {
			t.Errorf("%s: restored as %s", host, config.Bytes())
		}
	}
}

func TestEverySpellingOfAnEntryReadsTheSame(t *testing.T) {
	wide, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\ufeff"+commentedJSON)))
	want := []Server{{Name: "db", Command: "npx", Args: []string{"-y", "db"}, Env: map[string]string{"PORT": "5432"}, Headers: map[string]string{}}}
	for host, text := range map[string]string{
		"cursor":   commentedJSON,
		"gemini":   string(wide),
		"codex":    commentedTOML,
		"zed":      `{"context_servers": {"db": {"source": "custom", "command": {"path": "npx", "args": ["-y", "db"], "env": {"PORT": "5432"}}}}}`,
		"opencode": `{"mcp": {"db": {"type": "local", "command": ["npx", "-y", "db"], "environment": {"PORT": "5432"}, "enabled": true}}}`,
	} {
		if got := parse(t, host, text).Servers(); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %+v", host, got)
		}
	}
}

func TestABrokenFileIsRefusedWithItsLine(t *testing.T) {
	for _, c := range []struct{ host, text, want string }{
		{"cursor", "{\n\"a\": 1\n\"b\": 2}", "line 3"},
		{"cursor", "\n[]", "line 2"},
		{"cursor", "{\n\"mcpServers\": []}", "line 2"},
		{"cursor", strings.Repeat("[", 5<<20), "nested too deeply"},
		{"codex", "a = 1\nb = \n", "line 2"},
		{"codex", "a = 1\nmcp_servers = { db = { command = 'x' } }\n", "line 2"},
	} {
		config, err := File{Host: lookup(t, c.host)}.Parse([]byte(c.text))
		if err == nil {
			err = config.Set(EntryName, "m", nil)
		}
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.40q: got %v, want %s", c.text, err, c.want)
		}
	}
}

func TestSavingRefusesToOverwriteAnotherProgramsChange(t *testing.T) {
	file := File{Host: lookup(t, "cursor"), Path: filepath.Join(t.TempDir(), "new", "mcp.json")}
	first, err := file.Open()
	check(t, err)
	second, err := file.Open()
	check(t, err)
	check(t, first.Set("first", "x", nil))
	check(t, second.Set("second", "x", nil))
	check(t, first.Save())
	if err := second.Save(); err == nil || !strings.Contains(err.Error(), "changed") {
		t.Errorf("got %v", err)
	}
	if data, _ := os.ReadFile(file.Path); !strings.Contains(string(data), "first") {
		t.Errorf("the first change was lost: %s", data)
	}
}

func TestAnyEditsLeaveStrictJSONStrictAndValuesExact(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		host := rapid.SampledFrom([]string{"cursor", "codex", "opencode"}).Draw(r, "host")
		config := parse(t, host, "")
		want := map[string]string{}
		for range rapid.IntRange(1, 8).Draw(r, "edits") {
			name := rapid.SampledFrom([]string{"a", "b.c", `d"`, "é #"}).Draw(r, "name")
			err := config.Remove(name)
			delete(want, name)
			if err == nil && rapid.Bool().Draw(r, "add") {
				want[name] = rapid.String().Draw(r, "argument")
				err = config.Set(name, "x", []string{want[name]})
			}
			if err != nil {
				r.Fatal(err)
			}
		}
		got := map[string]string{}
		for _, server := range parse(t, host, string(config.Bytes())).Servers() {
			got[server.Name] = server.Args[0]
		}
		if !reflect.DeepEqual(got, want) || host != "codex" && config.Edited() && !json.Valid(config.Bytes()) {
			r.Fatalf("want %q in:\n%s", want, config.Bytes())
		}
	})
}

func FuzzEdit(f *testing.F) {
	f.Add(commentedJSON, false)
	f.Add(`{"mcpServers":{"db":1,/*a*/"db":{}//b`+"\n"+`,"c":2,}}`, false)
	f.Add(commentedTOML, true)
	f.Add("mcp_servers.db.command = '''x''''\n[[a.\"b]\"]]\nc.d = [{e = 1}]", true)
	f.Fuzz(func(t *testing.T, text string, isTOML bool) {
		host := map[bool]string{false: "cursor", true: "codex"}[isTOML]
		config, err := File{Host: lookup(t, host)}.Parse([]byte(text))
		if err != nil {
			return
		}
		if err = config.Remove("db"); err == nil {
			err = config.Set("new", "x", []string{"y"})
		}
		if err != nil {
			// Every JSON file that parses can be edited; inline TOML cannot.
			if !isTOML {
				t.Fatal(err)
			}
			return
		}
		saved := parse(t, host, string(config.Bytes()))
		_, kept := saved.Server("db")
		if added, _ := saved.Server("new"); kept || added.Command != "x" {
			t.Fatalf("wrong edit: %s", config.Bytes())
		}
	})
}
