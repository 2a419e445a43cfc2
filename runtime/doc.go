// Package runtime compiles, limits and calls plugins. A Go program can embed
// it: make a Runtime, describe a plugin with a Spec, and call its tools.
//
// The package keeps each plugin's pool of sessions, and divides calls and memory
// among plugins. A driver, chosen by the plugin's ABI, answers the requests. A
// guest reaches the world only through the gates of package hostfuncs.
//
// The package knows nothing of the store, the server or the CLI.
package runtime
