// Package mask hides phone numbers, e-mail addresses, card numbers and tokens in
// text. It goes by their shapes, so it is a best effort. It imports nothing else
// of mcprun.
package mask
