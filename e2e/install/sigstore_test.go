package install

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/registry/remote"

	"github.com/mcprun/mcprun/internal/testkit"
)

const workflow = "https://git.example/ana/hello/ci/release.yml"

func release(tag string) testkit.Job { return testkit.Job{Workflow: workflow + "@refs/tags/" + tag} }

// An image is a repository of unsigned packages of hello.
type image struct {
	t      *testing.T
	source string
	repo   *remote.Repository
	author *testkit.Home
}

func newImage(t *testing.T) *image {
	registry, _ := startRegistry(t, "")
	i := &image{t, "oci://" + registry + "/ana/hello", must(remote.NewRepository(registry + "/ana/hello")), testkit.NewHome(t)}
	i.repo.PlainHTTP, i.repo.SkipReferrersGC = true, true
	return i
}

// push makes a version the latest, and returns its digest.
func (i *image) push(version string) string {
	i.author.MustRun("pack", hello(i.t, version, ""), "--unsigned", "-o", "hello.mcprun")
	return regexp.MustCompile(`sha256:\w+`).FindString(i.author.MustRun("push", "hello.mcprun", i.source).Stderr)
}

func (i *image) attachBundle(digest string, bundle any) {
	const kind = "application/vnd.dev.sigstore.bundle.v0.3+json"
	ctx := i.t.Context()
	layer, subject := must(oras.PushBytes(ctx, i.repo, kind, must(json.Marshal(bundle)))), must(i.repo.Resolve(ctx, digest))
	must(oras.PackManifest(ctx, i.repo, oras.PackManifestVersion1_1, kind, oras.PackManifestOptions{Layers: []ocispec.Descriptor{layer}, Subject: &subject}))
}

// attachLayer tags, as the signature of digest, one that names the digest signed.
func (i *image) attachLayer(digest, signed string, authority *testkit.Authority, job testkit.Job) {
	const kind = "application/vnd.dev.cosign.simplesigning.v1+json"
	ctx, payload := i.t.Context(), fmt.Appendf(nil, `{"critical":{"image":{"docker-manifest-digest":%q},"type":"cosign container image signature"}}`, signed)
	layer := must(oras.PushBytes(ctx, i.repo, kind, payload))
	layer.Annotations = authority.SignLayer(job, payload)
	manifest := must(oras.PackManifest(ctx, i.repo, oras.PackManifestVersion1_1, kind, oras.PackManifestOptions{Layers: []ocispec.Descriptor{layer}}))
	must(0, i.repo.Tag(ctx, manifest, strings.Replace(digest, ":", "-", 1)+".sig"))
}

// warmVerifier has the verifier compiled, which on a busy machine takes longer than a test waits for a question.
func warmVerifier(t *testing.T) {
	i, authority := newImage(t), testkit.NewAuthority(t)
	digest := i.push("1.0.0")
	i.attachBundle(digest, authority.Attest(release("v1"), testkit.ImageSignature, digest))
	i.author.Configure(authority.Config)
	testkit.Contains(t, i.author.MustRun("inspect", i.source).Stdout, workflow+", unknown until now", testkit.Issuer)
}

func TestImageThatCosignSignedWithAKey(t *testing.T) {
	t.Parallel()
	program, dir := testkit.Program(t, "cosign"), t.TempDir()
	cosign := func(args ...string) {
		cmd := exec.Command(program, args...)
		cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir, "COSIGN_PASSWORD="}
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("cosign %s: %v\n%s", args, err, output)
		}
	}
	cosign("generate-key-pair", "--output-key-prefix", "ana")
	cosign("generate-key-pair", "--output-key-prefix", "other")
	cosign("signing-config", "create", "--out", "config.json")
	cosign("trusted-root", "create", "--out", "root.json")
	for layout, flags := range map[string][]string{
		"a bundle": {"--signing-config", "config.json", "--trusted-root", "root.json"},
		"a tag":    {"--use-signing-config=false", "--new-bundle-format=false", "--tlog-upload=false"},
	} {
		t.Run(layout, func(t *testing.T) {
			i, user := newImage(t), testkit.NewHome(t)
			publish := func(version, key string) {
				reference := strings.TrimPrefix(i.source, "oci://") + "@" + i.push(version)
				cosign(append([]string{"sign", "-y", "--allow-http-registry", "--key", key + ".key", reference}, flags...)...)
			}
			publish("1.0.0", "ana")
			user.MustFail([]string{"install", i.source, "--yes"}, "--key cosign.pub")
			user.MustFail([]string{"install", i.source, "--yes", "--key", filepath.Join(dir, "other.pub")}, "does not hold")
			user.MustFail([]string{"install", i.source, "--yes", "--key", filepath.Join(dir, "ana.key")}, "secret key")
			user.MustRun("install", i.source, "--yes", "--key", filepath.Join(dir, "ana.pub"))
			publish("1.1.0", "ana")
			user.MustRun("update", "--yes")

			user.MustRun("trust", "add", filepath.Join(dir, "other.pub"))
			publish("1.2.0", "other")
			user.MustFail([]string{"update", "hello", "--yes", "--accept-changes"}, "different publisher")
			i.push("1.3.0")
			user.MustFail([]string{"update", "hello", "--yes", "--accept-changes"}, "this one has no signature")
			wantVersion(t, user, "1.1.0")
		})
	}
}

func TestImageSignedByAWorkflow(t *testing.T) {
	t.Parallel()
	i, user, authority := newImage(t), testkit.NewHome(t), testkit.NewAuthority(t)
	user.Configure(authority.Config)
	stranger := testkit.Job{Workflow: "https://git.example/eve/hello/ci/release.yml@refs/tags/v1", Shared: workflow + "@refs/tags/v1"}
	first := i.push("1.0.0")
	user.MustFail([]string{"install", i.source, "--yes"}, "--unsigned")
	i.attachLayer(first, first, authority, release("v1"))
	user.MustFail([]string{"install", i.source, "--yes"}, "anybody can sign", "--identity "+workflow+" --issuer "+testkit.Issuer)
	user.MustFail([]string{"install", i.source, "--yes", "--identity", workflow, "--issuer", "https://other.example"}, "wrong publisher")
	testkit.Contains(t, testkit.RunDoc(t, user, "docs/packages.md#sigstore", "oci://ghcr.io/example/hello", i.source,
		"https://github.com/example/hello/.github/workflows/release.yml", workflow, "https://token.actions.githubusercontent.com", testkit.Issuer), "Signed in")

	late, pull := release("v2"), testkit.Job{Workflow: workflow + "@refs/pull/7/merge"}
	late.Delay = time.Hour
	for n, bad := range []struct {
		want   string
		attach func(digest string)
	}{
		{"another digest", func(digest string) { i.attachLayer(digest, first, authority, release("v2")) }},
		{"does not hold", func(digest string) {
			i.attachBundle(digest, authority.Attest(release("v2"), testkit.ImageSignature, first))
		}},
		{"does not hold", func(digest string) { i.attachBundle(digest, authority.Attest(late, testkit.ImageSignature, digest)) }},
		{"does not hold", func(digest string) { i.attachLayer(digest, digest, testkit.NewAuthority(t), release("v2")) }},
		{"another kind", func(digest string) {
			i.attachBundle(digest, authority.Attest(release("v2"), "https://spdx.dev/Document", digest))
		}},
		{"different publisher", func(digest string) {
			i.attachBundle(digest, authority.Attest(stranger, testkit.ImageSignature, digest))
		}},
		{"different publisher", func(digest string) { i.attachBundle(digest, authority.Attest(pull, testkit.ImageSignature, digest)) }},
	} {
		bad.attach(i.push(fmt.Sprint("1.1.", n)))
		user.MustFail([]string{"update", "hello", "--yes", "--accept-changes"}, bad.want)
	}

	good := i.push("2.0.0")
	i.attachLayer(good, good, authority, stranger) // one more signature spoils nothing
	i.attachBundle(good, authority.Attest(release("v2"), testkit.ImageSignature, good))
	user.MustRun("update", "--yes")
	wantVersion(t, user, "2.0.0")
	user.MustRun("trust", "remove", workflow)
	user.MustFail([]string{"call", "hello_say"}, "no longer trusted")
}

func TestWithoutATrustedRootNothingIsAccepted(t *testing.T) {
	t.Parallel()
	i, user, authority := newImage(t), testkit.NewHome(t), testkit.NewAuthority(t)
	var asked testkit.Buffer
	user.Configure(testkit.Impersonate(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintln(&asked, r.Host+r.URL.Path)
		http.NotFound(w, r)
	})))
	digest := i.push("1.0.0")
	i.attachLayer(digest, digest, authority, release("v1"))
	user.MustFail([]string{"install", i.source, "--yes", "--identity", workflow, "--issuer", testkit.Issuer}, "sigstore.trusted_root")
	testkit.Contains(t, asked.String(), "tuf-repo-cdn.sigstore.dev/", ".root.json")
	user.MustRun("install", i.source, "--yes", "--unsigned")
}
