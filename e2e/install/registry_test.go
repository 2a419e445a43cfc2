package install

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"golang.org/x/crypto/bcrypt"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/registry/remote"

	"github.com/mcprun/mcprun/internal/testkit"
)

// startRegistry runs docker-registry on loopback, with more of its configuration
// in extra, and returns its address.
func startRegistry(t *testing.T, extra string) (address string, stop func()) {
	dir := t.TempDir()
	config := fmt.Sprintf("version: 0.1\nstorage: {filesystem: {rootdirectory: %q}}\nhttp: {addr: '127.0.0.1:0'}\n%s\n", dir, extra)
	cmd := exec.Command(testkit.Program(t, "docker-registry"), "serve", testkit.WriteFile(t, filepath.Join(dir, "config.yml"), config))
	var log testkit.Buffer
	cmd.Stderr, cmd.Env = &log, []string{"OTEL_TRACES_EXPORTER=none"}
	must(0, cmd.Start())
	stop = sync.OnceFunc(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	t.Cleanup(stop)
	listening := regexp.MustCompile(`listening on (127\.0\.0\.1:\d+)`)
	testkit.Eventually(t, "the registry listens", func() bool { return listening.MatchString(log.String()) })
	return listening.FindStringSubmatch(log.String())[1], stop
}

func TestPushInstallAndCallWithTheRegistryGone(t *testing.T) {
	t.Parallel()
	registry, stop := startRegistry(t, "")
	ana, user, repo := newPublisher(t), testkit.NewHome(t), "oci://"+registry+"/ana/hello"
	first := ana.MustRun("push", ana.pack(hello(t, "1.0.0", "")), repo)
	testkit.Contains(t, first.Stdout, "mcprun install "+repo+":latest --key "+ana.key)
	digest := regexp.MustCompile(`sha256:\w+`).FindString(first.Stderr)

	testkit.Contains(t, user.MustRun("inspect", repo+":1.0.0").Stdout, "hello_say", "unknown", ana.key)
	user.MustFail([]string{"install", repo + ":9", "--yes"}, "not found")
	user.MustRun("install", repo, "--key", ana.key, "--yes")
	user.MustRun("install", repo+"@"+digest, "--as", "pinned", "--yes")
	ana.MustRun("push", ana.pack(hello(t, "1.1.0", "")), repo)
	user.MustRun("update", "--yes")

	stop()
	user.MustFail([]string{"update", "hello", "--yes"}, "cannot pull")
	client := user.Connect(testkit.ClientOptions{})
	testkit.Contains(t, client.MustCall("hello_say", nil), "I am 1.1.0")
	testkit.Contains(t, client.MustCall("pinned_say", nil), "I am 1.0.0")
}

func TestAProjectGetsItsPinnedPackageAfterTheTagHasMoved(t *testing.T) {
	t.Parallel()
	registry, _ := startRegistry(t, "")
	ana, lead, mate, repo := newPublisher(t), testkit.NewHome(t), testkit.NewHome(t), "oci://"+registry+"/ana/hello"
	ana.MustRun("push", ana.pack(hello(t, "1.0.0", "")), repo)
	lead.MustRun("install", repo, "--project", "--key", ana.key, "--yes")
	ana.MustRun("push", ana.pack(hello(t, "1.1.0", "")), repo)

	file := testkit.ReadFile(t, filepath.Join(lead.Work, ".mcprun.toml"))
	testkit.WriteFile(t, filepath.Join(mate.Work, ".mcprun.toml"), strings.Replace(file, "sha256:", "sha256:0", 1))
	mate.MustFail([]string{"sync", "--key", ana.key, "--yes"}, "not the pinned")
	testkit.WriteFile(t, filepath.Join(mate.Work, ".mcprun.toml"), file)
	mate.MustRun("sync", "--key", ana.key, "--yes")
	testkit.Contains(t, mate.MustRun("call", "hello_say").Stdout, "I am 1.0.0")
}

func TestARegistryGetsDockersCredentials(t *testing.T) {
	t.Parallel()
	hash := must(bcrypt.GenerateFromPassword([]byte("sesame"), bcrypt.MinCost))
	passwords := testkit.WriteFile(t, filepath.Join(t.TempDir(), "htpasswd"), "ana:"+string(hash)+"\n")
	registry, _ := startRegistry(t, fmt.Sprintf("auth: {htpasswd: {realm: test, path: %q}}", passwords))
	ana, repo := newPublisher(t), "oci://"+registry+"/hello:1"
	push := []string{"push", ana.pack(hello(t, "1.0.0", "")), repo}
	ana.MustFail(push, "docker login "+registry)
	testkit.WriteFile(t, filepath.Join(ana.User, ".docker", "config.json"),
		fmt.Sprintf(`{"auths":{%q:{"auth":%q}}}`, registry, base64.StdEncoding.EncodeToString([]byte("ana:sesame"))))
	ana.MustRun(push...)
	ana.MustRun("install", repo, "--key", ana.key, "--yes")
	testkit.NewHome(t).MustFail([]string{"inspect", repo}, "docker login")
}

func TestHyperMCPLayoutsInstall(t *testing.T) {
	t.Parallel()
	registry, _ := startRegistry(t, "")
	repo := must(remote.NewRepository(registry + "/theirs"))
	repo.PlainHTTP = true
	ctx, module := t.Context(), testkit.GuestModule(t, "hyper1")
	image := func(artifactType, layerType string, layer []byte) ocispec.Descriptor {
		layers := []ocispec.Descriptor{must(oras.PushBytes(ctx, repo, layerType, layer))}
		return must(oras.PackManifest(ctx, repo, oras.PackManifestVersion1_1, artifactType, oras.PackManifestOptions{Layers: layers}))
	}
	must(0, repo.Tag(ctx, image("application/vnd.hyper-mcp.plugin.v2", "application/wasm", module), "oras"))

	var layer bytes.Buffer
	zipped := must(gzip.NewWriterLevel(&layer, gzip.BestSpeed))
	archive := tar.NewWriter(zipped)
	must(0, archive.WriteHeader(&tar.Header{Name: "plugin.wasm", Size: int64(len(module))}))
	must(archive.Write(module))
	must(0, archive.Close())
	must(0, zipped.Close())
	arm, amd := image("a/b", ocispec.MediaTypeImageLayer, []byte("no module")), image("a/b", ocispec.MediaTypeImageLayerGzip, layer.Bytes())
	arm.Platform, amd.Platform = &ocispec.Platform{OS: "linux", Architecture: "arm64"}, &ocispec.Platform{OS: "linux", Architecture: "amd64"}
	index := map[string]any{"schemaVersion": 2, "mediaType": ocispec.MediaTypeImageIndex, "manifests": []ocispec.Descriptor{arm, amd}}
	must(oras.TagBytes(ctx, repo, ocispec.MediaTypeImageIndex, must(json.Marshal(index)), "docker"))

	user, source := testkit.NewHome(t), "oci://"+registry+"/theirs"
	user.MustFail([]string{"install", source + ":oras", "--yes"}, "--unsigned")
	user.MustFail([]string{"install", source + "@" + arm.Digest.String(), "--unsigned", "--yes"}, "neither an mcprun package nor a WebAssembly module")
	for _, layout := range []string{"oras", "docker"} {
		screen := user.MustRun("install", source+":"+layout, "--as", layout, "--unsigned", "--yes").Stderr
		testkit.Contains(t, screen, "Pinned to    sha256:")
		wantAbsent(t, screen, "any site", "your files")
		testkit.Contains(t, user.MustRun("call", layout+"_echo", "word=marco").Stdout, "marco")
	}
}
