// Package places lists where other programs keep their credentials and the
// files that they take commands from, MCP hosts among them. The file gate
// protects these places and "connect" edits some of them, so both read one list.
//
// It imports only the standard library.
package places
