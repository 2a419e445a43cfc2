// Package approval asks the user a question in their browser, for MCP clients
// that cannot ask one themselves. It imports nothing else of mcprun.
package approval
