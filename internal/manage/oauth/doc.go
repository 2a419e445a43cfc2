// Package oauth logs the user in to a remote plugin's server, as MCP's
// authorization specification says, and keeps that login alive.
//
// Every address but the server's own comes from metadata that the server
// chose, so each is held to HTTPS and to the private-address rule.
//
// Where a service breaks a rule that protects the user, the login is refused and
// names the one flag that lifts that rule: see [Choices].
package oauth
