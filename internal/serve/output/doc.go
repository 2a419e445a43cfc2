// Package output makes tool results, gives a plugin's the form that clients
// accept, and cuts them into pages. It knows nothing of plugins or guards.
package output
