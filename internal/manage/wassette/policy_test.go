package wassette

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/mcprun/mcprun/manifest"
)

const clean = `version: "1.0"
permissions:
  storage:
    allow:
      - uri: "fs:///srv/notes/**"
        access: ["read", "write"]
      - uri: "fs://config/app.yaml"
        access: ["read"]
    deny:
      - uri: "fs:///srv/notes/private/**"
        access: ["read", "write"]
  network:
    allow:
      - host: "api.example.com"
      - host: "http://localhost:8080/feed/"
      - host: "*.example.org"
  environment:
    allow:
      - key: "CITY"
      - key: "API_TOKEN"
  resources:
    limits:
      memory: "512Mi"
`

func read(text string) string {
	p, err := Parse([]byte(text))
	if err != nil {
		return "error: " + err.Error()
	}
	return fmt.Sprint(p.Flags, p.Unmatched)
}

func TestAPolicyReadsTheSameHoweverItWasSaved(t *testing.T) {
	const want = "[{--write /srv/notes} {--read FOLDER::/config/app.yaml} {--deny /srv/notes/private/**} {--http https://api.example.com} " +
		"{--http http://localhost:8080} {--http https://*.example.org} {--pass-env CITY} {--secret API_TOKEN} {--memory 512MiB}] []"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, text := range []string{
		clean, wide, "\uFEFF" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), "# A title\n---\n" + strings.ReplaceAll(clean, "\n", "  \n\n"),
		strings.NewReplacer("permissions", "Permissions", "allow", "ALLOW", "write", "Write", "api.example", "API.Example").Replace(clean),
		strings.NewReplacer(`- host: `, `- `, `- key: `, `- `, `["read"]`, "read").Replace(clean),
	} {
		if got := read(text); got != want {
			t.Errorf("%.40q\ngot  %s\nwant %s", text, got, want)
		}
	}
}

var odd = map[string]string{
	"permissions:":                  "[] []",
	"":                              "error: it has no permissions",
	"kind: NetworkPolicy":           "error: it has no permissions",
	"permissions: [storage]":        "error: it has no permissions",
	"permissions:\n  a: b\n\tc: d":  "3",
	strings.Repeat("# long\n", 5e4): "error: it is larger than the limit",

	"permissions: {networks: {allow: [a]}, network: {alow: [a]}, storage: [a]}":                "[] [storage, which has no allow: under it network.alow the section networks]",
	"permissions: {network: {allow: [{cidr: 10.0.0.0/8}, {port: 1}], deny: [{host: a.test}]}}": "[] [allow 10.0.0.0/8 allow an entry with no uri, host or key deny a.test]",
	"permissions: {network: {allow: [169.254.169.254, 'a b', 'ftp://a', '*']}}":                "[{--http *}] [allow 169.254.169.254 allow a b allow ftp://a]",
	"permissions: {storage: {allow: ['fs:///', 'fs://C:/a', 'fs:///a/*.txt', 'fs:///a::/b']}}": "[{--read FOLDER} {--read C:/a}] [allow fs:///a/*.txt allow fs:///a::/b]",
	"permissions: {environment: {allow: ['A=b', 'TOKEN:expose']}}":                             "[] [allow A=b allow TOKEN:expose]",
}

func TestWhatHasNoFlagIsNamed(t *testing.T) {
	for text, want := range odd {
		if got := read(text); !strings.Contains(got, want) {
			t.Errorf("%.100s\ngot  %s\nwant %s", text, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(clean)
	for text := range odd {
		f.Add(text[:min(len(text), 200)])
	}
	f.Fuzz(func(t *testing.T, text string) {
		p, err := Parse([]byte(text))
		if err != nil {
			return
		}
		for _, flag := range p.Flags {
			if _, err := manifest.ParseHTTPRule(flag.Value); flag.Value == "" || flag.Name == "--http" && err != nil {
				t.Errorf("it suggests %q", flag)
			}
		}
	})
}
