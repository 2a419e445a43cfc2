package sigstore

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestSharedWorkflowOfAnOldCertificateNamesItsCaller(t *testing.T) {
	own := verdict{Subject: "https://git.example/ana/a/ci.yml", Repository: "https://git.example/ana/a"}
	caller := verdict{Subject: own.Subject, Repository: "https://git.example/eve/a"}
	if own.identity() != own.Subject || !strings.HasPrefix(caller.identity(), caller.Repository) {
		t.Errorf("the identities are %s and %s", own.identity(), caller.identity())
	}
}

// Whatever a registry sends, a claim is about the digest that mcprun computed.
func FuzzForms(f *testing.F) {
	f.Add(`{"attestations":[{"predicateType":"https://slsa.dev/provenance/v1","bundle":{}}]}`, "")
	f.Add(`{"attestation_bundles":[{"attestations":[{"verification_material":{"transparency_entries":[{}]}}]}]}`, "")
	f.Add(`{"critical":{"type":"cosign container image signature","image":{"docker-manifest-digest":"sha256:00"}}}`, `{"Payload":{"body":"e30="}}`)
	f.Fuzz(func(t *testing.T, document, note string) {
		npm, _ := FromNPM([]byte(document), "sha512-AA==")
		pypi, _ := FromPyPI([]byte(document), "00")
		for _, claim := range append(npm, pypi...) {
			if !strings.HasSuffix(claim.Digest, ":00") {
				t.Errorf("a claim is about %s", claim.Digest)
			}
		}
		notes := map[string]string{certificateNote: "-----BEGIN CERTIFICATE-----\nAA==\n-----END CERTIFICATE-----\n", logNote: note, timestampNote: note}
		if claim, err := FromSignatureLayer([]byte(document), notes, "sha256:00"); err == nil && (!json.Valid(claim.Bundle) || claim.HasKey()) {
			t.Errorf("the bundle is %s", claim.Bundle)
		}
	})
}
