// Package migrate moves the servers in a host's config under mcprun, and back.
//
// The order of a move is what makes it safe to fail or kill: the plugin is
// installed and must answer, the way back is written down, and only then does
// one atomic write to the host's file take the old entry out and put mcprun in.
//
// It may import hosts, install, store and what they import.
package migrate
