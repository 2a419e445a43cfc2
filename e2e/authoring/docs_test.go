package authoring

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/author"
	"github.com/mcprun/mcprun/internal/author/lint"
	"github.com/mcprun/mcprun/internal/testkit"
	"github.com/mcprun/mcprun/manifest"
)

func TestTutorial(t *testing.T) {
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.RequestURI() != "/data/2.5/weather?"+r.URL.RawQuery || r.FormValue("appid") != "the-users-key" || r.FormValue("q") != "Oslo" {
			http.Error(w, "unexpected request", http.StatusUnauthorized)
			return
		}
		fmt.Fprint(w, `{"weather":[{"description":"snow"}],"main":{"temp":-2}}`)
	}))
	defer api.Close()
	h := newAuthor(t)
	h.Env = append(h.Env, "OPENWEATHER_KEY=the-users-key")
	output := testkit.RunDoc(t, h, "docs/guides/write-a-plugin.md", "--key weather.pub --yes", "--key weather.pub --yes --config base_url="+api.URL)
	testkit.Contains(t, output, "2 passed, 0 failed", `{"celsius":-2,"sky":"snow"}`)
}

func TestAuthoringPage(t *testing.T) {
	testkit.Contains(t, testkit.RunDoc(t, newAuthor(t), "docs/authoring.md"), "Hello, Ana!")
}

func TestABIPage(t *testing.T) {
	testkit.Program(t, "wat2wasm")
	testkit.Contains(t, testkit.RunDoc(t, newAuthor(t), "docs/abi.md"), "\npong\n")
}

func page(t *testing.T, name string) string {
	return testkit.ReadFile(t, filepath.Join(testkit.Root(), "docs", name))
}

func TestManifestsInTheDocsAreValid(t *testing.T) {
	examples := regexp.MustCompile("(?s)```toml\n(.*?)```").FindAllStringSubmatch(page(t, "manifest.md")+page(t, "foreign.md"), -1)
	equal(t, len(examples), 5)
	for _, example := range examples {
		_, err := manifest.Parse([]byte(example[1]))
		must(t, err)
	}
}

func TestEveryKeyAndRuleIsDocumented(t *testing.T) {
	for name, words := range map[string][]string{
		"manifest.md":  keysOf(reflect.TypeFor[manifest.Manifest](), map[reflect.Type]bool{}),
		"authoring.md": append(keysOf(reflect.TypeFor[author.RecordedCall](), map[reflect.Type]bool{}), lint.Rules()...),
	} {
		text := page(t, name)
		for _, word := range words {
			if !regexp.MustCompile("`\\[*(call\\.)?" + word + "[`\\].]").MatchString(text) {
				t.Errorf("%s does not describe %s", name, word)
			}
		}
	}
}

func keysOf(t reflect.Type, seen map[reflect.Type]bool) (keys []string) {
	for t.Kind() == reflect.Map || t.Kind() == reflect.Slice || t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct || seen[t] {
		return nil
	}
	seen[t] = true
	for field := range t.Fields() {
		if key, _, _ := strings.Cut(field.Tag.Get("toml"), ","); key != "" && key != "-" {
			keys = append(append(keys, key), keysOf(field.Type, seen)...)
		}
	}
	return keys
}
