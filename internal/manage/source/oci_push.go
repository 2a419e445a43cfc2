package source

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/registry/remote"

	"github.com/mcprun/mcprun/internal/manage/registry"
	"github.com/mcprun/mcprun/internal/state/pack"
)

// Push publishes the package file data, which holds pkg, as an OCI artifact. With
// no tag in target, it tags the version and "latest". It returns the reference
// with its first tag, and the artifact's digest. entry, if not "", is its name in the MCP Registry.
func (in *Env) Push(ctx context.Context, pkg *pack.Package, data []byte, target, entry string) (reference, digest string, _ error) {
	repo, err := in.repository(ctx, target)
	if err != nil {
		return "", "", err
	}
	tags := []string{repo.Reference.Reference}
	if tags[0] == "" {
		tags = []string{latestTag, strings.ReplaceAll(pkg.Manifest.Version, "+", "_")}
	} else if repo.Reference.ValidateReferenceAsTag() != nil {
		return "", "", fmt.Errorf("cannot push to the digest in %s: give a tag", target)
	}
	if digest, err = in.pushArtifact(ctx, repo, pkg, data, tags, entry); err != nil {
		return "", "", fmt.Errorf("cannot push to %s: %w", target, explainRegistry(err, repo))
	}
	return fmt.Sprintf("%s%s/%s:%s", ociPrefix, repo.Reference.Registry, repo.Reference.Repository, tags[0]), digest, nil
}

func (in *Env) pushArtifact(ctx context.Context, repo *remote.Repository, pkg *pack.Package, data []byte, tags []string, entry string) (string, error) {
	layer := content.NewDescriptorFromBytes(packageType, data)
	layer.Annotations = map[string]string{ocispec.AnnotationTitle: pkg.FileName()}
	defer in.UI.Working("Uploading " + pkg.FileName())()
	// A bytes.Reader lets the client send the body again after a challenge.
	if err := repo.Push(ctx, layer, bytes.NewReader(data)); err != nil {
		return "", err
	}
	var config *ocispec.Descriptor
	if entry != "" {
		labels, _ := json.Marshal(ocispec.Image{Config: ocispec.ImageConfig{Labels: map[string]string{registry.NameLabel: entry}}}) // of strings: cannot fail
		desc, err := oras.PushBytes(ctx, repo, ocispec.MediaTypeImageConfig, labels)
		if err != nil {
			return "", err
		}
		config = &desc
	}
	desc, err := oras.PackManifest(ctx, repo, oras.PackManifestVersion1_1, artifactType, oras.PackManifestOptions{
		ConfigDescriptor: config,
		Layers:           []ocispec.Descriptor{layer},
		ManifestAnnotations: map[string]string{
			ocispec.AnnotationCreated:     "1980-01-01T00:00:00Z", // the same package keeps its digest
			ocispec.AnnotationVersion:     pkg.Manifest.Version,
			ocispec.AnnotationDescription: pkg.Manifest.Description,
		},
	})
	if err != nil {
		return "", err
	}
	for _, tag := range tags {
		if err := repo.Tag(ctx, desc, tag); err != nil {
			return "", err
		}
	}
	return desc.Digest.String(), nil
}
