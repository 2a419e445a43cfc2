package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry/remote"

	"github.com/mcprun/mcprun/internal/manage/sigstore"
	"github.com/mcprun/mcprun/internal/state/store"
)

const (
	bundleType    = "application/vnd.dev.sigstore.bundle"
	signatureType = "application/vnd.dev.cosign.simplesigning.v1+json"
)

var errEnough = errors.New("enough")

// checkImage finds who signed the image that f pins. With --unsigned, nobody is looked for.
func (in *Env) checkImage(ctx context.Context, repo *remote.Repository, r *Request, f *Fetched) error {
	s, err := in.newSigning(r, f.Origin)
	if err != nil || !s.required() && !r.Inspecting {
		return err
	}
	var signature *store.Signature
	claims, err := imageClaims(ctx, repo, f.Pin)
	if len(claims) > 0 {
		signature, err = s.identify(ctx, claims)
	}
	return s.settle(ctx, f, signature, err)
}

// imageClaims returns the signatures in both of cosign's layouts, and the first reason why one could not be read.
func imageClaims(ctx context.Context, repo *remote.Repository, pin string) (claims []sigstore.Claim, failure error) {
	image, err := repo.Resolve(ctx, pin)
	if err != nil {
		return nil, unavailable{explainRegistry(err, repo)}
	}
	holders := []string{strings.Replace(pin, ":", "-", 1) + ".sig"}
	// Some registries list a bundle under the empty artifact type, so none is asked for.
	err = repo.Referrers(ctx, image, "", func(page []ocispec.Descriptor) error {
		for _, referrer := range page {
			holders = append(holders, referrer.Digest.String())
		}
		if len(holders) > maxClaims || len(page) == 0 {
			return errEnough
		}
		return nil
	})
	if err != nil && !errors.Is(err, errEnough) {
		failure = unavailable{fmt.Errorf("its signatures cannot be listed: %w", explainRegistry(err, repo))}
	}
	for _, holder := range holders[:min(len(holders), maxClaims)] {
		layers, _, err := imageLayers(ctx, repo, holder)
		if err != nil && !errors.Is(err, errdef.ErrNotFound) {
			failure = cmp.Or[error](failure, unavailable{fmt.Errorf("its signature cannot be had: %w", explainRegistry(err, repo))})
		}
		for _, layer := range layers[:min(len(layers), maxClaims)] {
			if claim, err := layerClaim(ctx, repo, layer, pin); err != nil {
				failure = cmp.Or(failure, fmt.Errorf("its signature does not hold: %w", err))
			} else if claim.Bundle != nil {
				claims = append(claims, claim)
			}
		}
	}
	return claims, failure
}

func layerClaim(ctx context.Context, repo *remote.Repository, layer ocispec.Descriptor, pin string) (sigstore.Claim, error) {
	isBundle := strings.HasPrefix(layer.MediaType, bundleType)
	if !isBundle && layer.MediaType != signatureType || layer.Size > 1<<20 || layer.Digest.Validate() != nil {
		return sigstore.Claim{}, nil // such as a bill of materials
	}
	data, err := content.FetchAll(ctx, repo.Blobs(), layer)
	if err != nil || isBundle {
		return sigstore.Claim{Bundle: data, Digest: pin}, err
	}
	return sigstore.FromSignatureLayer(data, layer.Annotations, pin)
}
