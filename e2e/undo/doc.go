// Package undo tests the journal through the built binary: `mcprun changes` and
// `mcprun undo`, the model's tools, confirmations, and processes that are killed.
package undo
