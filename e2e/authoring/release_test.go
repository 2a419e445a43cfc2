package authoring

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

// release runs the workflow's last two steps for a tag. Its gh copies the files to published.
func release(t *testing.T, h *testkit.Home, tag, published string) error {
	workflow := testkit.ReadFile(t, filepath.Join(h.Work, ".github", "workflows", "release.yml"))
	_, steps, _ := strings.Cut(workflow, "- name: Sign")
	script := `mcprun() { "$MCPRUN" "$@"; }; gh() { shift 3; for file; do case $file in -*) ;; *) cp "$file" "$PUBLISHED"; esac; done; }` + "\n"
	for _, block := range regexp.MustCompile(`run: \|\n((?: {10}.*\n)+)`).FindAllStringSubmatch(steps, -1) {
		script += block[1]
	}
	shell := exec.Command(testkit.Program(t, "bash"), "-e", "-c", script)
	shell.Dir, shell.Env = h.Work, append(h.Command().Env, "MCPRUN="+testkit.Binary(t), "PUBLISHED="+published, "RUNNER_TEMP="+t.TempDir(),
		"GITHUB_REF_NAME="+tag, "SIGN_KEY="+strings.TrimSpace(testkit.ReadFile(t, filepath.Join(h.Work, "demo.key"))))
	if output, err := shell.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return nil
}

func TestUpdateFindsTheSecondReleaseOfTheRecipe(t *testing.T) {
	author, user, releases := start(t, "go"), testkit.NewHome(t), t.TempDir()
	key := strings.TrimSpace(author.MustRun("keygen", "-o", "demo", "--no-password").Stdout)
	var latest atomic.Value
	site := http.NewServeMux()
	site.Handle("/OWNER/demo/releases/download/", http.StripPrefix("/OWNER/demo/releases/download/", http.FileServer(http.Dir(releases))))
	site.HandleFunc("/OWNER/demo/releases/latest/download/{file}", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, fmt.Sprintf("/OWNER/demo/releases/download/%s/%s", latest.Load(), r.PathValue("file")), http.StatusFound)
	})
	github := httptest.NewServer(site)
	defer github.Close()
	publish := func(tag string) {
		author.MustRun("build")
		must(t, os.Mkdir(filepath.Join(releases, tag), 0o700))
		must(t, release(t, author, tag, filepath.Join(releases, tag)))
		latest.Store(tag)
	}

	publish("v0.1.0")
	address := regexp.MustCompile(`install https://github.com(\S+)`).FindStringSubmatch(testkit.ReadFile(t, filepath.Join(author.Work, "README.md")))[1]
	user.MustRun("install", github.URL+address, "--key", key, "--yes")
	replace(t, author, "plugin.toml", "0.1.0", "0.2.0")
	if release(t, author, "v0.3.0", t.TempDir()) == nil {
		t.Error("a tag that is not the manifest's version was released")
	}
	publish("v0.2.0")
	testkit.Contains(t, user.MustRun("update", "demo", "--yes").Stderr, "Updated demo to 0.2.0")
}

func TestPackBuildsSourceThatHasChanged(t *testing.T) {
	h := start(t, "go")
	h.MustRun("build")
	replace(t, h, "main.go", "Hello", "Welcome")
	h.MustRun("pack", "--unsigned", "-o", "demo.mcprun")
	h.MustRun("install", "demo.mcprun", "--unsigned", "--yes")
	testkit.Contains(t, h.MustRun("call", "demo_greet", "name=Ana").Stdout, "Welcome, Ana")
}

func TestARecordedAnswerFromLoopbackNeedsNoGrant(t *testing.T) {
	h := testkit.NewHome(t)
	h.Work = testkit.Guest(t, "guarded")
	must(t, os.Remove(filepath.Join(h.Work, "main.go")))
	call := `{ tool = "get", args = { text = "%s" }, %s }`
	var calls []string
	for _, address := range []string{"http://127.0.0.1:8080/a", "http://localhost:11434/api", "http://[::1]/a"} {
		calls = append(calls, fmt.Sprintf(call, address, fmt.Sprintf(`http = [{ request = "GET %s", body = "canned" }]`, address)))
	}
	calls = append(calls, fmt.Sprintf(call, "http://127.0.0.1:9/", `error = "not a public address"`))
	write(t, h, "plugin.test.toml", "call = [\n"+strings.Join(calls, ",\n")+"]")
	testkit.Contains(t, h.MustRun("test").Stderr, "4 passed, 0 failed")

	replace(t, h, "plugin.toml", `"GET *"`, `"https://api.example.com"`)
	h.MustFail([]string{"test"}, "does not declare")
}
