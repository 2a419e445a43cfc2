package native

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/mod/semver"
	"pgregory.net/rapid"
)

func TestPythonsVersionsKeepTheirOrder(t *testing.T) {
	ascending := []string{"0.9", "1.0.dev2", "1.0a1", "1.0a10", "1.0b2", "1.0rc1", "1.0", "1.0.1", "1.10", "2025.04.25", "2026.1.0"}
	for i := 1; i < len(ascending); i++ {
		if a, b := semantic(ascending[i-1]), semantic(ascending[i]); semver.Compare("v"+a, "v"+b) >= 0 {
			t.Errorf("%s (%s) is not before %s (%s)", ascending[i-1], a, ascending[i], b)
		}
	}
}

func TestEveryPythonVersionBecomesOneThatAManifestTakes(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		version := rapid.StringMatching(`(\d!)?\d{1,4}(\.\d{1,3}){0,4}((a|b|rc)\d{1,2})?(\.post\d)?(\.dev\d{1,2})?(\+[a-z0-9]{1,5})?`).Draw(r, "version")
		if got := semantic(version); !semver.IsValid("v" + got) {
			r.Fatalf("%s became %s", version, got)
		}
	})
}

func FuzzRequirement(f *testing.F) {
	for _, text := range []string{"a[b,c]>=1,<2; python_version < '3.12'", "a @ git+https://a.example", "-e .", "a.whl", "a\n--index-url=x"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if name, err := CheckRequirement(text); err == nil && (name == "" || text[0] == '-' || strings.ContainsAny(text, "@/\\:\r\n#")) {
			t.Fatalf("%q passes as the package %q", text, name)
		}
	})
}

func FuzzCommandLine(f *testing.F) {
	dir := f.TempDir()
	for _, name := range []string{"s.py", "pyproject.toml"} {
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o600); err != nil {
			f.Fatal(err)
		}
	}
	for _, line := range []string{"run --with a,b -p 3.12 python -u s.py x", "--directory . run -m a", "run mcp run s.py", "-X dev -m a b", "run --with"} {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		args := strings.Split(line, " ")
		for _, read := range []func(*Command) error{
			func(c *Command) error { return c.readUV(args) },
			func(c *Command) error { return c.readInterpreter("python3", args) },
		} {
			if c := (&Command{Dir: dir}); read(c) == nil && !strings.HasSuffix(line, strings.Join(c.Args(), " ")) {
				t.Fatalf("%q gives the server the arguments %q", line, c.Args())
			}
		}
	})
}
