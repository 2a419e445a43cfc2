package install

import (
	"testing"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/registry/remote"

	"github.com/mcprun/mcprun/internal/testkit"
)

func TestAComponentInWassettesLayout(t *testing.T) {
	t.Parallel()
	registry, _ := startRegistry(t, "")
	repo := must(remote.NewRepository(registry + "/tools/greeter-rs"))
	repo.PlainHTTP = true
	push := func(mediaType string, data []byte) ocispec.Descriptor {
		return must(oras.PushBytes(t.Context(), repo, mediaType, data))
	}
	config := push("application/vnd.wasm.config.v0+json", []byte(`{"architecture":"wasm","os":"wasip2"}`))
	wasm := push("application/wasm", testkit.Greeter(t, "component"))
	policy := push("application/vnd.wasm.policy.v1+yaml", []byte("permissions:\n  network:\n    allow:\n      - host: api.example.com\n"))
	for tag, layers := range map[string][]ocispec.Descriptor{"latest": {wasm, policy}, "reversed": {policy, wasm}, "alone": {wasm}} {
		image := must(oras.PackManifest(t.Context(), repo, oras.PackManifestVersion1_1, "", oras.PackManifestOptions{ConfigDescriptor: &config, Layers: layers}))
		must(0, repo.Tag(t.Context(), image, tag))

		h := testkit.NewHome(t)
		said := h.MustRun("install", "oci://"+registry+"/tools/greeter-rs:"+tag, "--unsigned", "--yes").Output()
		if testkit.Contains(t, said, image.Digest.String(), "no files, no network"); len(layers) > 1 {
			testkit.Contains(t, said, "its policy suggests", "--http https://api.example.com")
		}
		testkit.Contains(t, h.MustRun("call", "greeter-rs_greet", "name=Ana").Stdout, "Hello, Ana")
		testkit.Contains(t, h.MustRun("update", "greeter-rs").Output(), "up to date")
	}
}
