// Package sandbox turns a stored plugin into one that the runtime can run, for a
// server and for the checks that come before an install.
package sandbox
