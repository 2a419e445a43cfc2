package project

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const sample = `format = 1

[guards]
confirm = "Write"

[plugins.db] # ours
source = "postgres"
settings = { host = "localhost", port = 5433 }

[plugins.fs]
read = ['docs\api', "./src/::/src"]
`

func parse(t *testing.T, text string) *File {
	t.Helper()
	file, err := Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestAHandWrittenFileIsPutInOneSpelling(t *testing.T) {
	file := parse(t, sample)
	db := Entry{Source: "postgres", Settings: map[string]Scalar{"host": "localhost", "port": "5433"}}
	fs := Entry{Source: "fs", Read: []string{"docs/api", "src::/src"}}
	if !file.Entries["db"].Equal(db) || !file.Entries["fs"].Equal(fs) || file.Guards.Confirm != "write" {
		t.Errorf("%+v", file)
	}
}

func TestABadEntrySpoilsOnlyItselfAndGivesItsLine(t *testing.T) {
	for line, want := range map[string]string{
		`raed = ["docs"]`:                          `did you mean "read"`,
		`command = "sh"`:                           `unknown key "command"`,
		`read = "docs"`:                            "list",
		`read = ["../other"]`:                      "not inside the project",
		`read = ["/etc"]`:                          "not inside the project",
		`read = ["~/.ssh"]`:                        "not inside the project",
		`read = ['C:\Users']`:                      "not inside the project",
		`write = [".GIT/hooks"]`:                   "cannot grant writing",
		`write = [".mcprun.toml"]`:                 "cannot grant writing",
		`settings.url = "postgres://a:hunter2@db"`: "holds a password",
		`publisher = "me"`:                         "not a minisign public key",
		`mask = ["emial"]`:                         `"email"`,
	} {
		file := parse(t, sample+"[plugins.bad]\n"+line+"\n")
		err := file.Bad["bad"]
		if err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), "line 1") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %s", line, err, want)
		}
		if len(file.Entries) != 2 {
			t.Errorf("%s: %d good entries are left", line, len(file.Entries))
		}
	}
}

func TestOnlyAskingForMoreGoesBeyondWhatWasAccepted(t *testing.T) {
	const old = `write = ["a"]; deny = ["*.key"]; http = ["https://a.example"]; read_only = true; rate = 10; mask = ["card"]; settings.host = "db"`
	entry := func(text string) Entry {
		return parse(t, "[plugins.p]\n"+strings.ReplaceAll(text, "; ", "\n")).Entries["p"]
	}
	for _, c := range []struct {
		from, to string
		more     bool
	}{
		{"write", "read", false},
		{`["a"]`, `[]`, false},
		{`"*.key"`, `"*.key", "*.pem"`, false},
		{"10", "5", false},
		{`["a"]`, `["a", "b"]`, true},
		{`"*.key"`, ``, true},
		{`"https://a.example"`, ``, true},
		{"a.example", "b.example", true},
		{"true", "false", true},
		{"10", "0", true},
		{`"card"`, ``, true},
		{`"db"`, `"other"`, true},
		{"write", `source = "npm:p"; write`, true},
	} {
		if more := entry(strings.Replace(old, c.from, c.to, 1)).Beyond(entry(old)); (len(more) > 0) != c.more {
			t.Errorf("%s → %s: %q", c.from, c.to, more)
		}
	}
}

func TestAGrantedFolderMayNotBeALink(t *testing.T) {
	dir := resolved(t.TempDir())
	if err := os.Mkdir(filepath.Join(dir, "real"), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(t.TempDir(), filepath.Join(dir, "link")); err != nil {
		t.Skip(err)
	}
	if _, err := (Entry{Read: []string{"real", "."}}).Grant(dir); err != nil {
		t.Error(err)
	}
	if _, err := (Entry{Read: []string{"link"}}).Grant(dir); err == nil {
		t.Error("a link out of the project was granted")
	}
}

func TestAnyEntryReadsBackAsItWasWritten(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		words := rapid.SliceOfN(rapid.String(), 0, 3)
		entry := Entry{
			Source: "x", DisabledTools: words.Draw(r, "tools"), ReadOnly: rapid.Bool().Draw(r, "read only"),
			Options:  map[string][]string{"args": append(words.Draw(r, "args"), "a")},
			Settings: map[string]Scalar{"k" + rapid.String().Draw(r, "key"): Scalar(rapid.String().Draw(r, "value"))},
		}
		text, err := setEntry(sample, "db", parse(t, sample).Entries["db"], entry)
		if err != nil {
			r.Fatal(err)
		}
		if file := parse(t, text); !file.Entries["db"].Equal(entry) || !strings.Contains(text, "# ours") || len(file.Entries) != 2 {
			r.Fatalf("%v in:\n%s", file.Bad, text)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, text string) {
		file, err := Parse([]byte(text))
		if err != nil {
			return
		}
		dir := filepath.Join(os.TempDir(), "no-such-project")
		for _, entry := range file.Entries {
			grant, _ := entry.Grant(dir)
			for _, p := range grant.Paths {
				if _, inside := relative(dir, p.Path); !inside {
					t.Fatalf("%s is outside the project", p.Path)
				}
			}
		}
	})
}
