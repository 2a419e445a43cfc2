// Package drivers is the conformance suite that every driver runs, through the
// built binary: paths, addresses, secrets, risk levels, limits, cancellation and undo.
//
// Each ABI has a guest whose tools "read" and "write" carry out the same
// scripts. A new ABI adds one row to the table in guests_test.go.
package drivers
