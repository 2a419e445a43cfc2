// Package relay is the way back to the client during a call. It checks and
// limits a plugin's questions and notifications, and names the plugin in each.
// Of internal/serve it imports lineup and output.
package relay
