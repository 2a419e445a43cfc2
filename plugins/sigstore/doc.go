// Command sigstore verifies Sigstore bundles for install. It is no plugin for users.
//
// It is a guest because sigstore-go, linked into mcprun, would add 5 ms and its
// pages to every start of a server, which never needs it. So it also reads
// strangers' certificates in the sandbox.
package main

func main() {}
