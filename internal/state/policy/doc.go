// Package policy decides what is in force. The user's settings, the project, the
// flags and the managed policy go into Resolve, and one Policy comes out, which
// never changes and names the layer that each value came from.
//
// The layers apply in that order, except that a flag cannot loosen a project's
// guard. The last can only take away.
//
// It writes nothing, and may import the rest of internal/state.
package policy
