// Package oauth logs the user in to a remote plugin's server, as MCP's
// authorization specification says, and keeps that login alive.
//
// Every address but the server's own comes from metadata that the server
// chose, so each is held to HTTPS and to the private-address rule.
//
// It may import the store, hostfuncs and manifest, and no command line.
package oauth
