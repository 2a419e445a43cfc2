// Package guard decides whether a call runs, and what the model gets back. Each
// guard is a function in a file of its own, and chain.go lists them in order.
//
// No guard calls a plugin or changes the lineup. Package call does both, and is
// not imported here.
package guard
