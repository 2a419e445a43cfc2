// Package policy decides what is in force. The user's settings, the project and
// the flags go into Resolve, and one Policy comes out, which never changes and
// names the layer that each value came from.
//
// The layers apply in that order, except that a flag cannot loosen a project's
// guard. One that may only take away is a further step at the end of
// Policy.setGuards, Policy.GuardsOf, Policy.admit and LimitsOf.
//
// It writes nothing, and may import the rest of internal/state.
package policy
