// Package hosts knows where each MCP host keeps its list of servers, and reads
// and edits that list in place.
//
// An edit changes only the bytes of the entry that it concerns: comments, key
// order, indentation and line endings stay as the user left them. A file that
// cannot be parsed is never written.
//
// The package may import textfile, term and atomicfile, and knows nothing of plugins.
package hosts
