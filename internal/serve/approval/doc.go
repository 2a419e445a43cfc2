// Package approval asks the user a question in their browser, for MCP clients
// that cannot ask one themselves. Of internal/serve it imports nothing.
package approval
