package javascript

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

func weatherService(t *testing.T) string {
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("X-Api-Key") != token:
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.RequestURI() != "/v1/current?city=Troms%C3%B8":
			w.WriteHeader(http.StatusNotFound)
		default:
			fmt.Fprint(w, `{"celsius": -4}`)
		}
	}))
	t.Cleanup(service.Close)
	return service.URL + "/v1"
}

func TestAnExistingServerBecomesASignedPluginUnchanged(t *testing.T) {
	t.Parallel()
	author := newHome(t)
	project(t, "weather", author.Work)
	testkit.Contains(t, author.MustRun("init").Stderr, "weather 2.3.1", "src/index.ts", "WEATHER_API_KEY")
	author.MustFail([]string{"init"}, "already exists")
	author.MustRun("build")
	author.MustRun("lint")
	author.MustRun("keygen", "-o", "acme", "--no-password")
	author.MustRun("pack", ".", "--sign-key", "acme.key", "-o", "weather.mcprun")
	for _, name := range []string{"package.json", "src/index.ts", "src/api.ts"} {
		same(t, name, testkit.ReadFile(t, filepath.Join(author.Work, name)), testkit.ReadFile(t, filepath.Join("testdata/weather", name)))
	}

	user := testkit.NewHome(t)
	user.Env = append(user.Env, "PATH=")
	user.MustRun("install", filepath.Join(author.Work, "weather.mcprun"), "--key", filepath.Join(author.Work, "acme.pub"),
		"--config", "WEATHER_API_URL="+weatherService(t), "--yes")
	user.MustFail([]string{"call", "weather_get_temperature", "city=Tromsø"}, "secret set weather WEATHER_API_KEY")
	setSecret(t, user, "weather", "WEATHER_API_KEY")

	s := user.Connect(testkit.ClientOptions{})
	// The tool shows what it has for a key. Had it held the real one, that would be blanked.
	answer := s.MustCall("weather_get_temperature", args{"city": "Tromsø"})
	if testkit.Contains(t, answer, "-4 °C in Tromsø (version 2.3.1, key "); strings.Contains(answer, "***") || strings.Contains(answer, token) {
		t.Errorf("it held the key: %s", answer)
	}
	s.MustFail("weather_get_temperature", args{"city": "Atlantis"}, "the service answered 404")
	testkit.Eventually(t, "the logged stack names the author's line", func() bool {
		return strings.Contains(s.Stderr(), lineOf(t, "weather", "src/api.ts", "new Error"))
	})
}

func TestANewPluginBuildsAndPassesItsTestAndLint(t *testing.T) {
	t.Parallel()
	for _, lang := range []string{"ts", "js"} {
		t.Run(lang, func(t *testing.T) {
			t.Parallel()
			h := newHome(t)
			h.MustRun("new", "hello", "--lang", lang)
			// TestTheDocsWork has npm fetch them.
			check(t, os.Symlink(filepath.Dir(testkit.NodeModule(t, "zod")), filepath.Join(h.Work, "hello", "node_modules")))
			h.MustRun("test", "hello")
			h.MustRun("lint", "hello")
			h.MustRun("install", "./hello", "--unsigned", "--yes")
			testkit.Contains(t, h.MustRun("call", "hello_greet", "name=Ana").Stdout, "Hello, Ana!")

			source := filepath.Join(h.Work, "hello", "src", "index."+lang)
			testkit.WriteFile(t, source, "// A mistake.\nconst = 1;\n")
			h.MustFail([]string{"build", "hello"}, "src/index."+lang+":2:7: ")
			testkit.WriteFile(t, source, "// Another.\n\nthrow new TypeError('too soon');\n")
			h.MustFail([]string{"build", "hello"}, "TypeError: too soon", "src/index."+lang+":3)", "If it needs a variable")
		})
	}
}

func TestTheDocsWork(t *testing.T) {
	t.Parallel()
	const server = "@modelcontextprotocol/server-filesystem"
	testkit.Contains(t, testkit.RunDoc(t, newHome(t), "docs/javascript.md", server, pinned(t, server)), "Buy moss.", "Hello, Ana!")
}

func TestInitKnowsAGoServerAndRefusesAnEmptyFolder(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	h.MustFail([]string{"init"}, "no package.json, go.mod or Cargo.toml")
	testkit.WriteFile(t, filepath.Join(h.Work, "Notes_MCP", "go.mod"), "module notes\n")
	h.MustRun("init", "Notes_MCP")
	testkit.Contains(t, testkit.ReadFile(t, filepath.Join(h.Work, "Notes_MCP", "plugin.toml")), `name = "notes"`, `abi = "stdio"`, `lang = "go"`)
}
