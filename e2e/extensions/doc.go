// Package extensions tests MCP's extensions through the built binary: Apps,
// icons, tasks, URL elicitation, and what HTTP adds to a call.
package extensions
