package sigstore

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/base/textfile"
	"github.com/mcprun/mcprun/internal/manage/sandbox"
	"github.com/mcprun/mcprun/internal/state/pack"
	"github.com/mcprun/mcprun/internal/state/store"
	"github.com/mcprun/mcprun/manifest"
	"github.com/mcprun/mcprun/runtime"
)

// A Claim is a signature that has not been verified.
type Claim struct {
	Bundle json.RawMessage
	// Digest is what it must have signed, as ALGORITHM:HEX.
	Digest string
}

// HasKey reports whether it was made with a key, and not with a certificate for an identity.
func (c Claim) HasKey() bool {
	var b struct{ VerificationMaterial struct{ PublicKey any } }
	return json.Unmarshal(c.Bundle, &b) == nil && b.VerificationMaterial.PublicKey != nil
}

// vouching lists the statements that say "I published this". Others, such as a scanner's report, do not.
var vouching = []string{
	"", "https://sigstore.dev/cosign/sign/v1", "https://slsa.dev/provenance/v1", "https://slsa.dev/provenance/v0.2",
	"https://docs.pypi.org/attestations/publish/v1",
}

// ErrNoRoot marks a failure to learn which authorities to trust, which says nothing of the signature.
var ErrNoRoot = errors.New("Sigstore's trusted root cannot be had") //nolint:staticcheck // it starts with a name

// A Verifier serves one install.
type Verifier struct {
	ctx    context.Context
	store  *store.Store
	runner *runtime.Plugin
	root   string
	noRoot error
}

// With lends use a verifier. The first on a machine takes some seconds to compile.
func With(ctx context.Context, probe sandbox.Probe, use func(*Verifier) error) error {
	p, err := probe.Store.Verifier()
	if err != nil {
		return err
	}
	probe.Limits = manifest.Limits{} // they are those of the plugin that is being installed
	return probe.Use(p, "Checking signatures", func(*runtime.Spec) {}, func(runner *runtime.Plugin) error {
		if err := runner.Compile(ctx); err != nil {
			return fmt.Errorf("signatures cannot be checked: %w", err)
		}
		return use(&Verifier{ctx: ctx, store: probe.Store, runner: runner})
	})
}

func (v *Verifier) call(tool string, arguments map[string]string) (string, error) {
	encoded, _ := json.Marshal(arguments) // of strings: cannot fail
	result, err := v.runner.CallTool(v.ctx, &runtime.Call{Gates: &hostfuncs.Call{Risk: manifest.RiskRead}}, tool, encoded)
	if err != nil {
		return "", err
	}
	var text string
	for _, content := range result.Content {
		if part, ok := content.(*mcp.TextContent); ok {
			text += part.Text
		}
	}
	if result.IsError {
		return "", errors.New(term.Shorten(text, 400))
	}
	return text, nil
}

func (v *Verifier) trustedRoot() (string, error) {
	if v.root != "" || v.noRoot != nil {
		return v.root, v.noRoot
	}
	config, err := v.store.Config()
	if err != nil {
		return "", err
	}
	if file := config.Sigstore.TrustedRoot; file != "" {
		data, err := os.ReadFile(file)
		if err == nil {
			v.root, err = textfile.Decode(data)
		}
		return v.root, err
	}
	if v.root, err = v.call("trusted_root", nil); err != nil {
		v.noRoot = fmt.Errorf("%w: %w. Offline, name a copy of it as sigstore.trusted_root in config.toml", ErrNoRoot, err)
	}
	return v.root, v.noRoot
}

type verdict struct {
	PredicateType                                 string `json:"predicate_type"`
	Issuer, Subject, Workflow, Repository, Commit string
}

// Verify returns who made the signature. key is the one to check it with, if it HasKey.
func (v *Verifier) Verify(c Claim, key pack.Key) (*store.Signature, error) {
	arguments := map[string]string{"bundle": string(c.Bundle), "digest": c.Digest}
	if c.HasKey() {
		arguments["key"] = key.PEM()
	} else if root, err := v.trustedRoot(); err != nil {
		return nil, err
	} else {
		arguments["trusted_root"] = root
	}
	text, err := v.call("verify", arguments)
	if err != nil {
		return nil, err
	}
	var got verdict
	if err := json.Unmarshal([]byte(text), &got); err != nil {
		return nil, err
	}
	if !slices.Contains(vouching, got.PredicateType) {
		return nil, fmt.Errorf("it is a statement of another kind, %.80q", got.PredicateType)
	} else if c.HasKey() {
		return &store.Signature{Signer: key}, nil
	}
	signer, err := pack.Identity(got.identity(), got.Issuer)
	return &store.Signature{Signer: signer, Repository: got.Repository, Workflow: got.Workflow, Commit: got.Commit}, err
}

// identity names the signer. For a CI job that is the workflow which the repository itself
// started. The certificate's subject may be a shared workflow, which any repository can call.
func (v verdict) identity() string {
	identity := cmp.Or(v.Workflow, v.Subject)
	if v.Repository != "" && !strings.HasPrefix(strings.ToLower(identity), strings.ToLower(v.Repository)+"/") {
		return v.Repository + "#" + identity
	}
	return identity
}
