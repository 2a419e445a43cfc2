package main

import (
	"context"
	"crypto"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/sigstore/sigstore-go/pkg/bundle"
	"github.com/sigstore/sigstore-go/pkg/root"
	"github.com/sigstore/sigstore-go/pkg/tuf"
	"github.com/sigstore/sigstore-go/pkg/verify"
	"github.com/sigstore/sigstore/pkg/cryptoutils"
	"github.com/sigstore/sigstore/pkg/signature"
	"github.com/theupdateframework/go-tuf/v2/metadata/fetcher"

	mcprun "github.com/mcprun/mcprun/sdk-guest/go"
	"github.com/mcprun/mcprun/sdk-guest/go/hosthttp"
)

func init() {
	mcprun.AddTool(mcprun.Tool{Name: "trusted_root", Description: "Gets the public Sigstore's trusted root.", Risk: mcprun.RiskRead}, trustedRoot)
	mcprun.AddTool(mcprun.Tool{Name: "verify", Description: "Verifies one bundle.", Risk: mcprun.RiskPublic}, verifyBundle)
}

// trustedRoot follows The Update Framework from the root that sigstore-go holds.
func trustedRoot(context.Context, struct{}) (string, error) {
	download := fetcher.NewDefaultFetcher()
	if err := download.SetTransport(hosthttp.Transport{}); err != nil {
		return "", err
	}
	client, err := tuf.New(tuf.DefaultOptions().WithDisableLocalCache().WithFetcher(download))
	if err != nil {
		return "", err
	}
	text, err := client.GetTarget("trusted_root.json")
	return string(text), err
}

type request struct {
	Bundle string `json:"bundle"`
	// Digest is what must have been signed, as ALGORITHM:HEX.
	Digest string `json:"digest"`
	// One of Key, in PEM, and TrustedRoot is set.
	Key         string `json:"key,omitempty"`
	TrustedRoot string `json:"trusted_root,omitempty"`
}

// A verdict says who signed. Whether that is the right one is for the host to decide.
type verdict struct {
	PredicateType string `json:"predicate_type,omitempty"`
	Issuer        string `json:"issuer,omitempty"`
	Subject       string `json:"subject,omitempty"`
	Workflow      string `json:"workflow,omitempty"`
	Repository    string `json:"repository,omitempty"`
	Commit        string `json:"commit,omitempty"`
}

func verifyBundle(_ context.Context, r request) (v verdict, _ error) {
	var b bundle.Bundle
	if err := b.UnmarshalJSON([]byte(r.Bundle)); err != nil {
		return v, fmt.Errorf("it is not a Sigstore bundle: %w", err)
	}
	algorithm, text, _ := strings.Cut(r.Digest, ":")
	digest, err := hex.DecodeString(text)
	if err != nil {
		return v, err
	}
	newVerifier, signer := byAuthority, verify.WithoutIdentitiesUnsafe()
	if r.Key != "" {
		newVerifier, signer = byKey, verify.WithKey()
	}
	verifier, err := newVerifier(r)
	if err != nil {
		return v, err
	}
	result, err := verifier.Verify(&b, verify.NewPolicy(verify.WithArtifactDigest(algorithm, digest), signer))
	if err != nil {
		return v, err
	}
	if result.Statement != nil {
		v.PredicateType = result.Statement.GetPredicateType()
	}
	if c := result.Signature.Certificate; c != nil {
		v.Issuer, v.Subject, v.Workflow, v.Repository, v.Commit = c.Issuer, c.SubjectAlternativeName, c.BuildConfigURI, c.SourceRepositoryURI, c.SourceRepositoryDigest
		if v.Repository == "" && c.GithubWorkflowRepository != "" { // a certificate from before 2023
			v.Repository, v.Commit = "https://github.com/"+c.GithubWorkflowRepository, c.GithubWorkflowSHA
		}
	} else if r.Key == "" {
		return v, errors.New("it has no certificate")
	}
	return v, nil
}

// byKey needs no time and no log, since the user's key does not expire.
func byKey(r request) (*verify.Verifier, error) {
	public, err := cryptoutils.UnmarshalPEMToPublicKey([]byte(r.Key))
	if err != nil {
		return nil, err
	}
	key, err := signature.LoadVerifier(public, crypto.SHA256)
	if err != nil {
		return nil, err
	}
	return verify.NewVerifier(root.NewTrustedPublicKeyMaterial(func(string) (root.TimeConstrainedVerifier, error) {
		return root.NewExpiringKey(key, time.Time{}, time.Time{}), nil
	}), verify.WithNoObserverTimestamps())
}

// byAuthority requires each kind of log that the trusted root has.
func byAuthority(r request) (*verify.Verifier, error) {
	trusted, err := root.NewTrustedRootFromJSON([]byte(r.TrustedRoot))
	if err != nil {
		return nil, fmt.Errorf("the trusted root cannot be read: %w", err)
	}
	options := []verify.VerifierOption{verify.WithObserverTimestamps(1)}
	if len(trusted.RekorLogs()) > 0 {
		options = append(options, verify.WithTransparencyLog(1))
	}
	if len(trusted.CTLogs()) > 0 {
		options = append(options, verify.WithSignedCertificateTimestamps(1))
	}
	return verify.NewVerifier(trusted, options...)
}
