// Package managed reads the policy that an organisation sets for a machine, and
// judges plugins, hosts and paths by it. Each of its files can only take away.
//
// It binds mcprun, and not a user who runs something else. It writes nothing.
package managed
