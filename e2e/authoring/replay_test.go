package authoring

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/bundled"
	"github.com/mcprun/mcprun/internal/testkit"
)

func TestRecordedCallsPassInTheSandbox(t *testing.T) {
	h := prebuilt(t)
	write(t, h, "fixtures/a.txt", "original")
	write(t, h, "plugin.test.toml", testkit.ReadFile(t, "testdata/passing.test.toml"))
	for range 2 { // The first run's writes must not reach the second.
		testkit.Contains(t, h.MustRun("test").Stderr, "12 passed, 0 failed")
	}
	equal(t, testkit.ReadFile(t, filepath.Join(h.Work, "fixtures", "a.txt")), "original")
}

func TestRecordedCallsFailForEachKindOfDifference(t *testing.T) {
	api := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a test reached the network") }))
	defer api.Close()
	h := prebuilt(t)
	write(t, h, "plugin.test.toml", strings.ReplaceAll(testkit.ReadFile(t, "testdata/failing.test.toml"), "API", api.URL))
	var outcomes []struct {
		Name     string
		Passed   bool
		Problems []string
	}
	must(t, json.Unmarshal([]byte(h.MustFail([]string{"test", "--json"}, "0 passed, 12 failed").Stdout), &outcomes))
	equal(t, len(outcomes), 12)
	for _, outcome := range outcomes { // Each call is named for what its report must say.
		testkit.Contains(t, strings.Join(outcome.Problems, "\n"), outcome.Name)
	}
}

func TestAnAuthorHearsOfAResultThatAServerWouldForgive(t *testing.T) {
	h := testkit.NewHome(t)
	h.Work = testkit.Guest(t, "bare")
	must(t, os.Remove(filepath.Join(h.Work, "main.go")))
	write(t, h, "plugin.test.toml", "read = ['out.json']\n[[call]]\ntool = 'put'\nargs = { paths = ['/out.json'] }\n")
	for result, want := range map[string]string{
		`{"saved":true}`:                    "it has no content",
		`{"content":[{"type":"hologram"}]}`: "not a type of content",
	} {
		write(t, h, "out.json", result)
		h.MustFail([]string{"test"}, want)
	}
	write(t, h, "out.json", `{"content":[]}`)
	h.MustRun("test")
}

func TestTestFileCannotGrantTheUsersFiles(t *testing.T) {
	h := prebuilt(t)
	private := testkit.WriteFile(t, filepath.Join(h.User, "private.txt"), "private")
	up, _ := filepath.Rel(h.Work, private)
	paths := []string{private, up}
	if os.Symlink(private, filepath.Join(h.Work, "link")) == nil {
		paths = append(paths, "link")
	}
	for _, path := range paths {
		write(t, h, "plugin.test.toml", "read = ['"+path+"::/x']\n[[call]]\ntool = 'read'\nargs = { to = '/x' }\n")
		h.MustFail([]string{"test"}, "inside the plugin's")
	}
	write(t, h, "plugin.test.toml", "read = ['assets/note.txt::/x']\n[[call]]\ntool = 'read'\nargs = { to = '/x' }\ntext = 'shipped'\n")
	h.MustRun("test")
}

func TestLintReportsFindingsWithFixesAndExemptions(t *testing.T) {
	h := testkit.NewHome(t)
	write(t, h, "plugin.wasm", string(testkit.GuestModule(t, "argv")))
	write(t, h, "plugin.toml", `name = "shop"
version = "1.0.0"
description = "A shop."
abi = "command"
capabilities.tcp = ["db.example.com:5432"]

[[tools]]
name = "order_details"
description = "Gets one order. Use it when the user asks about an order."
params.api_key = { type = "string", description = "The shop's key." }
`)
	var findings []struct{ Rule, Tool, Message, Fix string }
	must(t, json.Unmarshal([]byte(h.MustFail([]string{"lint", "--json"}).Stdout), &findings))
	var rules []string
	for _, finding := range findings {
		rules = append(rules, finding.Rule)
	}
	equal(t, rules, []string{"capability", "name-verb", "param-credential", "risk"})
	h.MustFail([]string{"lint"}, "order_details: the name does not start with a verb [name-verb]\n  fix: ", "4 findings")

	replace(t, h, "plugin.toml", "[[tools]]", `lint.allow = ["capability", "name-verb:order_details"]`+"\n[[tools]]\nrisk = 'read'")
	replace(t, h, "plugin.toml", "api_key", "number")
	equal(t, strings.TrimSpace(h.MustRun("lint", "--json").Stdout), "[]")
}

func TestBundledPluginsPassLint(t *testing.T) {
	manifests, _ := filepath.Glob(filepath.Join(testkit.Root(), "plugins", "*", "plugin.toml"))
	if len(manifests) == 0 {
		t.Fatal("found no plugins")
	}
	for _, file := range manifests {
		name := filepath.Base(filepath.Dir(file))
		if name == bundled.Verifier { // which no model reads
			continue
		}
		t.Run(name, func(t *testing.T) {
			h := testkit.NewHome(t)
			write(t, h, "plugin.toml", testkit.ReadFile(t, file))
			write(t, h, "plugin.wasm", string(testkit.BundledModule(t, name)))
			h.MustRun("lint")
		})
	}
}
