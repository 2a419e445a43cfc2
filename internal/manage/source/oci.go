package source

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"golang.org/x/mod/semver"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
	"oras.land/oras-go/v2/registry/remote/errcode"

	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/driver/component"
	"github.com/mcprun/mcprun/internal/state/pack"
)

const (
	ociPrefix    = "oci://"
	artifactType = "application/vnd.mcprun.plugin.v1"
	packageType  = "application/vnd.mcprun.package.v1+zip"
	latestTag    = "latest"
	// maxIndexDepth allows an index of indexes, and no loop of them.
	maxIndexDepth = 3
	// These bound the search for a pinned package.
	maxTagsListed, maxVersionsTried = 10_000, 20
)

func init() { Register(fileKind(ociPrefix, fetchOCI)) }

func fetchOCI(ctx context.Context, in *Env, r *Request) (*Fetched, error) {
	repo, err := in.repository(ctx, r.Source)
	if err != nil {
		return nil, err
	}
	ref := repo.Reference
	layers, pin, err := imageLayers(ctx, repo, cmp.Or(ref.Reference, latestTag))
	var data []byte
	if err == nil {
		data, err = in.pullPlugin(ctx, repo, layers)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot pull %s: %w", r.Source, explainRegistry(err, repo))
	}
	fetched := &Fetched{Origin: ociPrefix + ref.Registry + "/" + ref.Repository, Pin: pin}
	if component.Is(data) {
		if err := in.checkImage(ctx, repo, r, fetched); err != nil {
			return nil, err
		}
		return fetched, in.adoptComponent(ctx, r, fetched, data, path.Base(ref.Repository), policyLayer(ctx, repo, layers))
	}
	fetched.Package, err = decode(data, path.Base(ref.Repository), r)
	if err == nil && r.Digest != "" && pack.IsZip(data) && fetched.Package.Digest() != r.Digest {
		in.findPinned(ctx, repo, r, fetched)
	}
	if err == nil && fetched.Package.Publisher == "" {
		err = in.checkImage(ctx, repo, r, fetched)
	}
	return fetched, err
}

// findPinned looks for the package that a project pins among the newest version
// tags, since its own tag moves on with each release. If it finds none, fetched
// stays as it is, to be refused for its digest.
func (in *Env) findPinned(ctx context.Context, repo *remote.Repository, r *Request, fetched *Fetched) {
	version := func(tag string) string { return "v" + strings.ReplaceAll(strings.TrimPrefix(tag, "v"), "_", "+") }
	var tags []string
	listed := 0
	_ = repo.Tags(ctx, "", func(page []string) error {
		tags = append(tags, lists.Filter(page, func(tag string) bool { return semver.IsValid(version(tag)) })...)
		if listed += max(len(page), 100); listed > maxTagsListed {
			return errors.New("too many tags")
		}
		return nil
	})
	slices.SortFunc(tags, func(a, b string) int { return semver.Compare(version(b), version(a)) })
	for _, tag := range tags[:min(len(tags), maxVersionsTried)] {
		layers, pin, err := imageLayers(ctx, repo, tag)
		if err != nil {
			continue
		}
		data, err := in.pullPlugin(ctx, repo, layers)
		if err != nil || !pack.IsZip(data) {
			continue
		}
		if pkg, err := decode(data, path.Base(repo.Reference.Repository), r); err == nil && pkg.Digest() == r.Digest {
			fetched.Package, fetched.Pin = pkg, pin
			return
		}
	}
}

// repository opens oci://REF with Docker's credentials, or with none.
func (in *Env) repository(ctx context.Context, source string) (*remote.Repository, error) {
	if !strings.HasPrefix(strings.ToLower(source), ociPrefix) {
		return nil, fmt.Errorf("%s is not a registry reference: write oci://REGISTRY/NAME[:TAG]", source)
	}
	repo, err := remote.NewRepository(source[len(ociPrefix):])
	if err != nil {
		return nil, fmt.Errorf("%s: %w. Write oci://REGISTRY/NAME, then :TAG or @DIGEST", source, err)
	}
	loopback := isLoopback((&url.URL{Host: repo.Reference.Registry}).Hostname())
	client := &auth.Client{Client: in.client(loopback), Cache: auth.NewCache()}
	client.SetUserAgent("mcprun")
	if docker, err := credentials.NewStoreFromDocker(credentials.StoreOptions{}); err == nil {
		var warn sync.Once
		// A public image needs none, but its registry asks all the same.
		client.Credential = func(ctx context.Context, host string) (auth.Credential, error) {
			found, err := credentials.Credential(docker)(ctx, host)
			if err != nil && ctx.Err() == nil {
				warn.Do(func() { in.UI.Warn("going on without Docker's credentials: %v", err) })
				return auth.EmptyCredential, nil
			}
			return found, err
		}
	} else {
		in.UI.Warn("going on without Docker's credentials: %v", err)
	}
	repo.Client = client
	repo.PlainHTTP = loopback && speaksPlainHTTP(ctx, client.Client, repo.Reference.Registry)
	return repo, nil
}

func speaksPlainHTTP(ctx context.Context, client *http.Client, host string) bool {
	req, err := http.NewRequestWithContext(ctx, http.MethodHead, "https://"+host+"/v2/", nil)
	if err != nil {
		return false
	}
	resp, err := client.Do(req)
	if err == nil {
		_ = resp.Body.Close()
	}
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	return notTLS || errors.Is(err, http.ErrSchemeMismatch)
}

// imageLayers returns the layers that a tag or digest leads to, and its digest.
func imageLayers(ctx context.Context, repo *remote.Repository, reference string) (_ []ocispec.Descriptor, pin string, _ error) {
	for range maxIndexDepth {
		desc, data, err := oras.FetchBytes(ctx, repo, reference, oras.DefaultFetchBytesOptions)
		if err != nil {
			return nil, "", err
		}
		pin = cmp.Or(pin, desc.Digest.String())
		var image struct{ Layers, Manifests []ocispec.Descriptor }
		if err := json.Unmarshal(data, &image); err != nil {
			return nil, "", fmt.Errorf("its manifest is not valid: %w", err)
		}
		if len(image.Manifests) == 0 {
			return image.Layers, pin, nil
		}
		// Docker builds of a module are labelled linux/amd64, whatever will run them.
		i := slices.IndexFunc(image.Manifests, func(d ocispec.Descriptor) bool {
			return d.Platform != nil && d.Platform.OS == "linux" && d.Platform.Architecture == "amd64"
		})
		reference = image.Manifests[max(i, 0)].Digest.String()
	}
	return nil, "", errors.New("its indexes are nested too deeply")
}

// pullPlugin returns our package if a layer is one, else the first module found.
func (in *Env) pullPlugin(ctx context.Context, repo *remote.Repository, layers []ocispec.Descriptor) ([]byte, error) {
	if i := slices.IndexFunc(layers, func(d ocispec.Descriptor) bool { return d.MediaType == packageType }); i >= 0 {
		return in.pullLayer(ctx, repo, layers[i])
	}
	budget := int64(pack.MaxSize)
	for _, layer := range layers {
		if budget -= max(layer.Size, 0); budget < 0 {
			return nil, fmt.Errorf("the image is too large for a plugin: the limit is %d MiB", pack.MaxSize>>20)
		}
		data, err := in.pullLayer(ctx, repo, layer)
		if err != nil || isWasm(data) || pack.IsZip(data) {
			return data, err
		}
		if module, err := moduleInTar(data); err != nil || module != nil {
			return module, err
		}
	}
	return nil, errors.New("it holds neither an mcprun package nor a WebAssembly module")
}

func (in *Env) pullLayer(ctx context.Context, repo *remote.Repository, layer ocispec.Descriptor) ([]byte, error) {
	if err := layer.Digest.Validate(); err != nil {
		return nil, fmt.Errorf("a layer's digest is not valid: %w", err)
	}
	body, err := repo.Blobs().Fetch(ctx, layer)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	verified := content.NewVerifyReader(body, layer)
	data, err := in.receive(verified, layer.Size)
	if err != nil {
		return nil, err
	}
	if err := verified.Verify(); err != nil {
		return nil, fmt.Errorf("the registry sent a layer that does not match its digest: %w", err)
	}
	return data, nil
}

func explainRegistry(err error, repo *remote.Repository) error {
	resp, answered := errors.AsType[*errcode.ErrorResponse](err)
	switch {
	case errors.Is(err, errdef.ErrNotFound):
		return fmt.Errorf("%w: check the name and the tag", err)
	case errors.Is(err, auth.ErrBasicCredentialNotFound),
		answered && (resp.StatusCode == http.StatusUnauthorized || resp.StatusCode == http.StatusForbidden):
		return fmt.Errorf("the registry denied access (%w). To sign in: docker login %s", withoutURL(err), repo.Reference.Registry)
	}
	return withoutURL(err)
}
