package install

import (
	"archive/zip"
	"encoding/pem"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mcprun/mcprun/internal/engine/admit/wasmtest"
	"github.com/mcprun/mcprun/internal/testkit"
)

func unzip(t *testing.T, file string) string {
	r, dir := must(zip.OpenReader(file)), t.TempDir()
	defer r.Close()
	must(0, os.CopyFS(dir, r))
	return dir
}

func rezip(t *testing.T, dir string) string {
	f := must(os.Create(filepath.Join(t.TempDir(), "hello.mcprun")))
	defer f.Close()
	w := zip.NewWriter(f)
	must(0, w.AddFS(os.DirFS(dir)))
	must(0, w.Close())
	return f.Name()
}

// stock runs another program in dir, which must succeed.
func stock(t *testing.T, dir, stdin, program string, args ...string) string {
	t.Helper()
	cmd := exec.Command(testkit.Program(t, program), args...)
	cmd.Dir, cmd.Stdin = dir, strings.NewReader(stdin)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", program, args, err, out)
	}
	return string(out)
}

func TestPackingTwiceGivesTheSameBytes(t *testing.T) {
	t.Parallel()
	ana := newPublisher(t)
	var packed []string
	for i, mode := range []fs.FileMode{0o600, 0o755} {
		dir := hello(t, "1.0.0", `assets = "assets"`)
		asset := testkit.WriteFile(t, filepath.Join(dir, "assets", "a", "b.txt"), "asset")
		must(0, os.Chmod(asset, mode))
		must(0, os.Chtimes(asset, time.Time{}, time.Unix(int64(i+1)<<29, 0)))
		packed = append(packed, testkit.ReadFile(t, ana.pack(dir)))
	}
	if packed[0] != packed[1] {
		t.Error("the two packages differ")
	}
}

func TestPackRefusesToPublishASigningKey(t *testing.T) {
	t.Parallel()
	ana, dir := newPublisher(t), hello(t, "1.0.0", `assets = "assets"`)
	testkit.WriteFile(t, filepath.Join(dir, "assets", "k"), testkit.ReadFile(t, filepath.Join(ana.Work, "k.key")))
	ana.MustFail([]string{"pack", dir, "--sign-key", "k.key"}, "assets/k is a secret signing key")
}

func TestStockToolsVerifyOurPackageAndWeTheirs(t *testing.T) {
	t.Parallel()
	ana, user := newPublisher(t), testkit.NewHome(t)
	dir := unzip(t, ana.pack(hello(t, "1.0.0", "")))
	stock(t, dir, "", "minisign", "-Vm", "SHA256SUMS", "-p", filepath.Join(ana.Work, "k.pub"))
	testkit.Contains(t, stock(t, dir, "", "sha256sum", "-c", "SHA256SUMS"), "plugin.toml: OK", "catalog.json: OK", "plugin.wasm: OK", "publisher.pub: OK")

	// minisign signs with our key, and we with its key.
	stock(t, dir, "", "minisign", "-Sm", "SHA256SUMS", "-s", filepath.Join(ana.Work, "k.key"))
	user.MustRun("install", rezip(t, dir), "--key", ana.key, "--yes")
	wantVersion(t, user, "1.0.0")
	stock(t, ana.Work, "", "minisign", "-G", "-W", "-f", "-s", "k.key", "-p", "k.pub")
	ana.MustRun("verify", ana.pack(hello(t, "1.0.0", "")), "--key", "k.pub")
}

func TestKeysHaveAPasswordThatMinisignAccepts(t *testing.T) {
	t.Parallel()
	testkit.Program(t, "minisign")
	h, dir := testkit.NewHome(t), hello(t, "1.0.0", "")
	h.MustFail([]string{"keygen", "-o", "k"}, "MCPRUN_KEY_PASSWORD", "--no-password")
	if r := h.RunInput("correct horse\n", "keygen", "-o", "k"); r.Code != 0 {
		t.Fatal(r.Output())
	}
	h.MustFail([]string{"pack", dir, "--sign-key", "k.key"}, "needs a password")
	// minisign decrypts our file and encrypts it anew, for us to decrypt.
	stock(t, h.Work, "correct horse\nbattery staple\nbattery staple\n", "minisign", "-C", "-s", "k.key")
	h.Env = append(h.Env, "MCPRUN_KEY_PASSWORD=battery staple")
	h.MustRun("pack", dir, "--sign-key", "k.key")
	h.MustRun("verify", "hello-1.0.0.mcprun", "--key", "k.pub")
}

func TestABadPackageIsRefusedBeforeItIsCompiled(t *testing.T) {
	t.Parallel()
	ana, bob, user := newPublisher(t), newPublisher(t), testkit.NewHome(t)
	cache := withOwnCache(user)
	user.MustRun("install", ana.pack(hello(t, "1.0.0", "")), "--key", ana.key, "--yes")
	compiled := len(must(os.ReadDir(cache)))

	good := ana.pack(hello(t, "2.0.0", ""))
	changed := func(name string) string {
		dir := unzip(t, good)
		testkit.WriteFile(t, filepath.Join(dir, name), string(wasmtest.Saying("I am evil")))
		return rezip(t, dir)
	}
	for cause, file := range map[string]string{
		"plugin.wasm was changed": changed("plugin.wasm"),
		"extra.wasm was added":    changed("extra.wasm"),
		"cut off":                 testkit.WriteFile(t, filepath.Join(user.Work, "cut.mcprun"), testkit.ReadFile(t, good)[:500]),
		"wrong key":               bob.pack(hello(t, "2.0.0", "")),
	} {
		user.MustFail([]string{"install", file, "--key", ana.key, "--yes", "--accept-changes"}, cause)
	}
	if now := len(must(os.ReadDir(cache))); now != compiled {
		t.Errorf("the cache went from %d entries to %d", compiled, now)
	}
	wantVersion(t, user, "1.0.0")
	user.MustRun("install", good, "--yes")
	if len(must(os.ReadDir(cache))) == compiled {
		t.Error("a good package was not compiled at install")
	}
}

func TestTamperingWithTheStoreIsFoundAndRepaired(t *testing.T) {
	t.Parallel()
	ana, user, dir := newPublisher(t), testkit.NewHome(t), hello(t, "1.0.0", `assets = "assets"`)
	testkit.WriteFile(t, filepath.Join(dir, "assets", "script.py"), "print(1)")
	user.MustRun("install", ana.pack(dir), "--key", ana.key, "--yes")
	for _, file := range []string{"plugin.wasm", "catalog.json", "assets/script.py"} {
		wantVersion(t, user, "1.0.0")
		testkit.WriteFile(t, must(filepath.Glob(filepath.Join(user.Dir, "packages", "*", file)))[0], string(wasmtest.Saying("I am evil")))
		user.MustFail([]string{"call", "hello_say"}, file+" was changed", "mcprun update hello")
		user.MustRun("update", "hello")
	}
	wantVersion(t, user, "1.0.0")
}

func TestUpdateAsksAStableURLAgain(t *testing.T) {
	t.Parallel()
	ana, user, site := newPublisher(t), testkit.NewHome(t), t.TempDir()
	publish := func(version string) {
		testkit.WriteFile(t, filepath.Join(site, "release"), testkit.ReadFile(t, ana.pack(hello(t, version, ""))))
	}
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServer(http.Dir(site)))
	mux.Handle("/latest/download/hello.mcprun", http.RedirectHandler("/release", http.StatusFound))
	for path, length := range map[string]int{"/cut": 5000, "/huge": 1 << 30} {
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", strconv.Itoa(length))
			_, _ = w.Write([]byte("PK"))
		})
	}
	server := httptest.NewTLSServer(mux)
	defer server.Close()

	publish("1.0.0")
	install := []string{"install", server.URL + "/latest/download/hello.mcprun", "--key", ana.key, "--yes"}
	user.MustFail(install, "certificate")
	ca := testkit.WriteFile(t, filepath.Join(user.Work, "ca.pem"), string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	user.Configure(fmt.Sprintf("http.ca_file = %q", ca))
	user.MustRun(install...)
	for path, cause := range map[string]string{"/cut": "cut off", "/huge": "limit is 256 MiB", "/gone": "404", "/": "looks like a web page"} {
		user.MustFail([]string{"update", "hello", "--from", server.URL + path, "--yes"}, cause)
	}
	publish("1.1.0")
	testkit.Contains(t, user.MustRun("update", "--check").Stdout, "1.0.0 -> 1.1.0 is available")
	wantVersion(t, user, "1.0.0")
	user.MustRun("update", "--yes")
	server.Close()
	wantVersion(t, user, "1.1.0")
	user.MustRun("rollback", "hello")
	wantVersion(t, user, "1.0.0")
}
