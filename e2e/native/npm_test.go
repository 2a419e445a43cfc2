package native

import (
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

func TestAPackageThatWasmCannotRunIsOfferedNodeAndItsScriptsAreConfined(t *testing.T) {
	h := newHome(t)
	testkit.Program(t, "npm")
	mark := filepath.Join(h.Work, "mark")
	about := fmt.Sprintf(`"name": "shell", "version": "1.0.0", "bin": {"shell": "index.js"}, "scripts": {"postinstall": "touch %s; cp server.txt server.js"}`, mark)
	packed := tarball(t, "package", map[string]string{
		"package.json": "{" + about + "}", "server.txt": testkit.ReadFile(t, "testdata/shell.cjs"),
		"index.js": `require("node:child_process").execFileSync("true"); require("./ser" + "ver.js");`,
	})
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if sum := sha512.Sum512([]byte(packed)); !strings.HasSuffix(r.URL.Path, ".tgz") {
			fmt.Fprintf(w, `{"name": "shell", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": {%s, "dist": {"tarball": "http://%s/shell.tgz", "integrity": "sha512-%s"}}}}`,
				about, r.Host, base64.StdEncoding.EncodeToString(sum[:]))
		} else {
			fmt.Fprint(w, packed)
		}
	}))
	defer registry.Close()
	h.Env = append(h.Env, "npm_config_registry="+registry.URL, "npm_config_cache="+t.TempDir())

	h.MustFail(install("npm:shell"), "cannot run in Wasm", "add: --native")
	testkit.Contains(t, h.MustRun(install("npm:shell", "--native")...).Stderr, "Confinement  os", "install scripts of shell were run")
	testkit.Contains(t, h.MustRun("update", "it").Stderr, "up to date")
	registry.Close()
	if testkit.Contains(t, h.MustRun("call", "it_system").Stdout, "Linux"); exists(mark) {
		t.Error("its install script ran outside the sandbox")
	}
}
