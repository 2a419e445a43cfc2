// Package cryptography computes what node:crypto and Web Crypto offer to a script.
//
// It keeps no state: keys and running hashes live in the script, and come with
// each request. All of that is untrusted, so every operation bounds its work.
// One that can take long stops when its context ends, or else runs apart, with
// a bounded cost, and is left to finish (see [apart]).
//
// It imports nothing of mcprun.
package cryptography
