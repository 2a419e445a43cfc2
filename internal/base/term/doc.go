// Package term talks to the person at the terminal: questions, tables, progress
// and commands to copy. It makes untrusted text safe to print. It imports no
// other package of mcprun.
package term
