// Package intake bounds what clients send, on any transport: each message by
// its size, depth and number of values, and all that are unanswered together.
// It finds the ids of a message that is refused, so that its calls get an answer.
//
// It imports nothing of mcprun.
package intake
