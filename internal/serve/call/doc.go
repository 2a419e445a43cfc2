// Package call runs a request to a plugin through the guards, for serve and
// call alike. Each guard is a step in one chain, and has a file of its own;
// chain.go lists them in order.
//
// Prompts, resources and completions go through the same chain as tools, in the
// guise of a read-only tool, so that no guard has a way round it.
//
// It may import internal/serve/lineup, the store, runtime, hostfuncs and manifest. It
// knows nothing of transports or protocol revisions.
package call
