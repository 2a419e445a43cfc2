// Package lint finds what makes a plugin hard for a model to use, unfit for some
// MCP host, or more powerful than it needs to be. It judges data only, and runs
// nothing. It imports manifest, admit, scan and textfile.
package lint
