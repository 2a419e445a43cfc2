package source

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"

	"github.com/mcprun/mcprun/internal/manage/jsbuild"
	"github.com/mcprun/mcprun/internal/manage/native"
	"github.com/mcprun/mcprun/internal/manage/sigstore"
	"github.com/mcprun/mcprun/internal/state/store"
)

// maxWheels bounds the files of one version whose provenance is fetched. Pure Python has two.
const maxWheels = 100

// checkProvenance gives f the signer of a package, whose files have the claims that find returns.
func (in *Env) checkProvenance(ctx context.Context, r *Request, f *Fetched, find func() ([][]sigstore.Claim, error)) error {
	s, err := in.newSigning(r, f.Origin)
	if err != nil {
		return err
	}
	var signature *store.Signature
	files, err := find()
	if err == nil {
		signature, err = s.identify(ctx, files...)
	}
	if signature != nil {
		signature.Provenance = true
	}
	return s.settle(ctx, f, signature, err)
}

func (in *Env) npmClaims(ctx context.Context, fetched *jsbuild.Fetched) ([][]sigstore.Claim, error) {
	address, err := fetched.AttestationsURL(ctx)
	if err != nil {
		return nil, unavailable{err}
	} else if address == "" {
		return nil, nil
	}
	data, err := in.evidence(ctx, address, "application/json")
	if data == nil || err != nil {
		return nil, err
	}
	claims, err := sigstore.FromNPM(data, fetched.Integrity)
	if err != nil {
		return nil, fmt.Errorf("its provenance does not hold: %w", err)
	}
	return [][]sigstore.Claim{claims}, nil
}

// pypiClaims returns the claims of every file that the lock lets uv choose among.
func (in *Env) pypiClaims(ctx context.Context, locked native.Locked) (files [][]sigstore.Claim, _ error) {
	addresses := map[string]string{} // of provenance, by a file's hash
	var failure error
	for _, index := range locked.Indexes {
		failure = cmp.Or(in.readIndex(ctx, strings.TrimSuffix(index, "/")+"/"+locked.Name+"/", addresses), failure)
	}
	for _, sum := range locked.Hashes {
		if addresses[sum] == "" || len(locked.Hashes) > maxWheels {
			return nil, failure
		}
	}
	for _, sum := range locked.Hashes {
		data, err := in.evidence(ctx, addresses[sum], "application/vnd.pypi.integrity.v1+json")
		if data == nil || err != nil {
			return nil, err
		}
		claims, err := sigstore.FromPyPI(data, sum)
		if err != nil {
			return nil, fmt.Errorf("its provenance does not hold: %w", err)
		}
		files = append(files, claims)
	}
	return files, nil
}

// readIndex adds what a package's page in a simple index says. An index that has only HTML adds nothing.
func (in *Env) readIndex(ctx context.Context, page string, addresses map[string]string) error {
	base, err := url.Parse(page)
	if err != nil || base.Scheme != "https" && !isLoopback(base.Hostname()) {
		return nil //nolint:nilerr // such as a folder, which has no provenance
	}
	data, err := in.evidence(ctx, page, "application/vnd.pypi.simple.v1+json, text/html;q=0.1")
	var listed struct {
		Files []struct {
			Hashes     struct{ SHA256 string }
			Provenance string
		}
	}
	_ = json.Unmarshal(data, &listed)
	for _, file := range listed.Files {
		if address, err := base.Parse(file.Provenance); err == nil && file.Provenance != "" {
			addresses[file.Hashes.SHA256] = address.String()
		}
	}
	return err
}
