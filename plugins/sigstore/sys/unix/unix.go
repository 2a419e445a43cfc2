// Package unix stands in for golang.org/x/sys/unix, which has nothing for WASI. One
// library that sigstore-go imports names these two, in code that verifying never runs.
// Since the rest of x/sys is then missing, tidy the module above with go mod tidy -e.
package unix

import "errors"

// W_OK asks Access whether a file can be written.
const W_OK = 2

// Access always fails.
func Access(string, uint32) error { return errors.ErrUnsupported }
