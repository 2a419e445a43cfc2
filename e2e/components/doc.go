// Package components tests Component Model binaries through the built binary:
// their shapes, installing them, and the WASI that they import.
package components
