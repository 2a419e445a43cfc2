package sigstore

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"
)

type object = map[string]any

func claim(digest string, bundle object) Claim {
	data, _ := json.Marshal(bundle) // of what was decoded from JSON: cannot fail
	return Claim{data, digest}
}

// The annotations of a layer in cosign's older layout.
const (
	signatureNote   = "dev.cosignproject.cosign/signature"
	certificateNote = "dev.sigstore.cosign/certificate"
	logNote         = "dev.sigstore.cosign/bundle"
	timestampNote   = "dev.sigstore.cosign/rfc3161timestamp"
)

// FromSignatureLayer reads cosign's older layout, where a signed payload names the image.
func FromSignatureLayer(payload []byte, notes map[string]string, image string) (Claim, error) {
	var signed struct {
		Critical struct {
			Type  string
			Image struct {
				Digest string `json:"docker-manifest-digest"`
			}
		}
	}
	if json.Unmarshal(payload, &signed) != nil || signed.Critical.Type != "cosign container image signature" {
		return Claim{}, errors.New("it is not the signature of an image")
	} else if named := signed.Critical.Image.Digest; named != image {
		return Claim{}, fmt.Errorf("it is the signature of another digest, %.80q", named)
	}
	material, err := signatureMaterial(notes)
	sum := sha256.Sum256(payload)
	return claim("sha256:"+hex.EncodeToString(sum[:]), object{
		"mediaType": "application/vnd.dev.sigstore.bundle+json;version=0.1", "verificationMaterial": material,
		"messageSignature": object{"messageDigest": object{"algorithm": "SHA2_256", "digest": sum[:]}, "signature": notes[signatureNote]},
	}), err
}

func signatureMaterial(notes map[string]string) (object, error) {
	certificate, _ := pem.Decode([]byte(notes[certificateNote]))
	if certificate == nil {
		return object{"publicKey": object{"hint": ""}}, nil
	}
	material := object{"x509CertificateChain": object{"certificates": []object{{"rawBytes": certificate.Bytes}}}}
	var stamp struct{ SignedRFC3161Timestamp string }
	if json.Unmarshal([]byte(notes[timestampNote]), &stamp) == nil {
		material["timestampVerificationData"] = object{"rfc3161Timestamps": []object{{"signedTimestamp": stamp.SignedRFC3161Timestamp}}}
	}
	if notes[logNote] == "" {
		return material, nil
	}
	var logged struct {
		SignedEntryTimestamp string
		Payload              struct {
			Body                     []byte
			IntegratedTime, LogIndex int64
			LogID                    string
		}
	}
	var body struct{ APIVersion, Kind string }
	err := json.Unmarshal([]byte(notes[logNote]), &logged)
	entry := logged.Payload
	id, notHex := hex.DecodeString(entry.LogID)
	if errors.Join(err, notHex, json.Unmarshal(entry.Body, &body)) != nil {
		return nil, errors.New("its entry in the transparency log is damaged")
	}
	material["tlogEntries"] = []object{{
		"logIndex": entry.LogIndex, "logId": object{"keyId": id}, "integratedTime": entry.IntegratedTime, "canonicalizedBody": entry.Body,
		"kindVersion": object{"kind": body.Kind, "version": body.APIVersion}, "inclusionPromise": object{"signedEntryTimestamp": logged.SignedEntryTimestamp},
	}}
	return material, nil
}

// FromNPM reads npm's attestations of the tarball that has the given integrity hash.
func FromNPM(data []byte, integrity string) (claims []Claim, _ error) {
	var listed struct {
		Attestations []struct {
			PredicateType string
			Bundle        json.RawMessage
		}
	}
	if err := json.Unmarshal(data, &listed); err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	algorithm, encoded, _ := strings.Cut(integrity, "-")
	sum, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || algorithm != "sha512" {
		return nil, errors.New("the package has no SHA-512 to check it against")
	}
	for _, a := range listed.Attestations {
		if strings.HasPrefix(a.PredicateType, "https://slsa.dev/provenance/") { // the other is npm's own receipt
			claims = append(claims, Claim{a.Bundle, "sha512:" + hex.EncodeToString(sum)})
		}
	}
	return claims, nil
}

// FromPyPI reads the provenance, as PEP 740 defines it, of the file that has the given SHA-256.
func FromPyPI(data []byte, sum string) (claims []Claim, _ error) {
	var provenance struct {
		Bundles []struct {
			Attestations []struct {
				Material struct {
					Certificate string
					Entries     []json.RawMessage `json:"transparency_entries"`
				} `json:"verification_material"`
				Envelope struct{ Statement, Signature string }
			}
		} `json:"attestation_bundles"`
	}
	if err := json.Unmarshal(data, &provenance); err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	for _, bundle := range provenance.Bundles {
		for _, a := range bundle.Attestations {
			claims = append(claims, claim("sha256:"+sum, object{
				"mediaType":            "application/vnd.dev.sigstore.bundle.v0.3+json",
				"verificationMaterial": object{"certificate": object{"rawBytes": a.Material.Certificate}, "tlogEntries": a.Material.Entries},
				"dsseEnvelope":         object{"payloadType": "application/vnd.in-toto+json", "payload": a.Envelope.Statement, "signatures": []object{{"sig": a.Envelope.Signature}}},
			}))
		}
	}
	return claims, nil
}
