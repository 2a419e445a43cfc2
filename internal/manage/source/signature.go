package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/mcprun/mcprun/internal/base/lists"
	"github.com/mcprun/mcprun/internal/manage/consent"
	"github.com/mcprun/mcprun/internal/manage/sigstore"
	"github.com/mcprun/mcprun/internal/state/credential"
	"github.com/mcprun/mcprun/internal/state/pack"
	"github.com/mcprun/mcprun/internal/state/store"
)

const (
	// maxClaims bounds the signatures that are verified of one file.
	maxClaims = 20
	// maxEvidence is a hundred times a bundle, or the index page of a package with thousands of files.
	maxEvidence = 16 << 20
)

// A signing is the search for who signed one image or package.
type signing struct {
	in *Env
	r  *Request
	// pinned is the signer of the release that is installed, and wanted the user's choice or else that.
	pinned, wanted pack.Key
	// known is wanted and the trusted publishers, who are preferred among several signers.
	known []pack.Key
}

// newSigning starts the search for a release of what comes from origin.
func (in *Env) newSigning(r *Request, origin string) (*signing, error) {
	s := &signing{in: in, r: r}
	records, err := in.installedAs(r.As)
	for _, record := range records {
		if record.Origin == origin && record.Signature != nil {
			s.pinned = record.Signature.Signer
		}
	}
	s.wanted = cmp.Or(r.Key, s.pinned)
	trusted, trustErr := in.Store.Trusted()
	s.known = append([]pack.Key{s.wanted}, r.Trusts...)
	for _, publisher := range trusted {
		s.known = append(s.known, publisher.Key)
	}
	return s, cmp.Or(err, trustErr)
}

// required reports whether the install cannot go on without a signature.
func (s *signing) required() bool { return !s.r.Unsigned || s.wanted != "" }

// identify returns the signer that all files have, given the claims of each, or nil if a file has no claim.
func (s *signing) identify(ctx context.Context, files ...[]sigstore.Claim) (signature *store.Signature, err error) {
	if len(files) == 0 || slices.ContainsFunc(files, func(claims []sigstore.Claim) bool { return len(claims) == 0 }) {
		return nil, nil
	}
	err = sigstore.With(ctx, s.in.Probe, func(v *sigstore.Verifier) error {
		for _, claims := range files {
			found, err := s.best(v, claims)
			if err != nil {
				return err
			} else if signature != nil && found.Signer != signature.Signer {
				return fmt.Errorf("its files are signed by both %s and %s", signature.Signer.Short(), found.Signer.Short())
			}
			signature = found
		}
		return nil
	})
	return signature, err
}

var errNeedsKey = errors.New("it is signed with a cosign key, which is not one that you gave or trust. If its author's own page gives the key, add --key cosign.pub")

// best returns the valid signature of the publisher that comes first in s.known, or else any valid one.
func (s *signing) best(v *sigstore.Verifier, claims []sigstore.Claim) (*store.Signature, error) {
	var valid []*store.Signature
	var failure error
	for _, claim := range claims[:min(len(claims), maxClaims)] {
		keys := []pack.Key{""}
		if claim.HasKey() {
			keys = lists.Filter(lists.Union(s.known, nil), func(key pack.Key) bool { return key.PEM() != "" })
		}
		for _, key := range keys {
			if signature, err := v.Verify(claim, key); err == nil {
				valid = append(valid, signature)
			} else if errors.Is(err, sigstore.ErrNoRoot) {
				failure = cmp.Or(failure, err)
			} else if key != "" && key == s.wanted {
				failure = cmp.Or(failure, fmt.Errorf("its signature does not hold for %s, so another key signed it, or signed something else: %w", key.Short(), err))
			} else if key == "" {
				failure = cmp.Or(failure, fmt.Errorf("its signature does not hold: %w", err))
			}
		}
	}
	for _, key := range s.known {
		if i := slices.IndexFunc(valid, func(signature *store.Signature) bool { return signature.Signer == key }); i >= 0 {
			return valid[i], nil
		}
	}
	if len(valid) == 0 {
		return nil, cmp.Or(failure, errNeedsKey)
	}
	return valid[0], nil
}

// An unavailable is a failure to get evidence, which says nothing about the evidence.
type unavailable struct{ error }

// settle gives f the signature that was found, or says why the install cannot go on.
func (s *signing) settle(ctx context.Context, f *Fetched, signature *store.Signature, err error) error {
	_, missing := errors.AsType[unavailable](err)
	switch unchecked := missing || errors.Is(err, sigstore.ErrNoRoot) || errors.Is(err, errNeedsKey); {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil && unchecked && !s.required():
		f.Notes = append(f.Notes, "who signed it was not checked: "+err.Error()+".")
	case err != nil:
		return fmt.Errorf("%s is refused: %w", s.r.Source, err)
	case signature == nil && !s.r.Unsigned && s.pinned == "":
		return s.askUnsigned(ctx)
	default:
		f.Signature = signature
	}
	return nil
}

// askUnsigned saves a user who has answered an entry's questions from starting again with --unsigned.
func (s *signing) askUnsigned(ctx context.Context) error {
	refusal, ui := Unsigned(s.r.Source), s.in.UI
	if s.r.Entry == nil || s.r.Yes || s.r.Updating || s.r.Key != "" || !ui.Interactive() {
		return refusal
	}
	return s.r.AskUnsigned(ctx, ui, refusal)
}

// AskUnsigned sets r.Unsigned if the user agrees. With nobody to ask, it returns refusal.
func (r *Request) AskUnsigned(ctx context.Context, ui consent.User, refusal error) error {
	ui.Warn("nobody signed %s, so nothing shows who made it or that it is unchanged.", credential.Redact(r.Source))
	err := consent.Ask(ctx, ui, "Go on all the same, and see what it asks for?", refusal)
	r.Unsigned = err == nil
	return err
}

// evidence downloads a document that a package's registry points to.
func (in *Env) evidence(ctx context.Context, address, accept string) ([]byte, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, unavailable{withoutURL(err)}
	}
	req.Header.Set("Accept", accept)
	resp, err := in.send(req)
	if err != nil {
		return nil, unavailable{fmt.Errorf("its provenance cannot be had from %s: %w", req.URL.Host, withoutURL(err))}
	}
	defer resp.Body.Close()
	if resp.StatusCode == http.StatusNotFound {
		return nil, nil
	} else if resp.StatusCode != http.StatusOK {
		return nil, unavailable{fmt.Errorf("%s answered %d when asked for its provenance", req.URL.Host, resp.StatusCode)}
	}
	return pack.ReadAll(resp.Body, "its provenance", resp.ContentLength, maxEvidence)
}
