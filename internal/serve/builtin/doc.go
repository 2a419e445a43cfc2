// Package builtin holds mcprun's own tools. Their arguments are checked, and
// they pass no other guard. Of internal/serve it does not import call or server.
package builtin
