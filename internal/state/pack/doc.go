// Package pack reads, writes, signs and verifies plugin packages: reproducible
// zip files whose SHA256SUMS lists every other file and is signed with minisign.
//
// A package that Read returns is whole and was signed by the key inside it.
// Whether that key is trusted is for the caller to decide.
//
// It may import manifest and textfile, and never compiles or runs a module.
package pack
