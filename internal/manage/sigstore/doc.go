// Package sigstore finds out who signed an image or a package, at install.
//
// It brings each form of signature into that of a Sigstore bundle. sigstore-go
// verifies those, in the guest plugins/sigstore. Anybody can get a valid
// signature, so a Signature says who made it, and leaves the judgement to its caller.
package sigstore
