// Package oauth logs the user in to a remote plugin's server, as MCP's
// authorization specification says, and keeps that login alive.
//
// Every address but the server's own comes from metadata that the server
// chose, so each is held to HTTPS and to the private-address rule.
//
// Where a service breaks a rule that protects the user, the login is refused and
// names the one flag that lifts that rule: see [Choices].
//
// These departures need no flag:
//
//   - If the metadata lists PKCE and no offline_access scope, access_type=offline and
//     prompt=consent are added, without which Google gives no refresh token.
//   - A token of any type but DPoP, MAC, PoP or N_A is a bearer token. Slack's is "user".
//   - If the token endpoint turns away a client that has a secret, the other ways to
//     send it are tried, and the one that works is kept.
//   - Of a registration, only the ID, the secret, the way to send it and the redirect
//     addresses are read. If 127.0.0.1 cannot be registered, localhost is tried.
//   - A web page at one of the metadata's addresses is passed over.
package oauth
