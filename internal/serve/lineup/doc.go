// Package lineup turns the policy in force into plugins that can be called: it
// gives each a runner (its runtime.Plugin) and its names, and follows changes to the store. A runner
// is closed once no call can reach it.
//
// Building a lineup compiles nothing, neither a module nor a schema.
//
// It may import internal/state, the runtime, and sandbox and grants of internal/manage.
package lineup
