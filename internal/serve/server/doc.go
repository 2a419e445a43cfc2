// Package server speaks MCP, in all five revisions, over stdio or HTTP.
//
// The SDK does the handshake, sessions and dispatch. Lists and calls are
// answered here, from the lineup of the moment, instead of being registered
// with it: that costs nothing per tool at start-up, and nothing to keep in step
// when plugins change.
//
// The package holds no policy. Whatever runs a plugin goes through
// internal/serve/call. No other package of internal/serve imports this one.
package server
