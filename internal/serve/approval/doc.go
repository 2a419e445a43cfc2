// Package approval is what a server needs of the user's browser, for MCP clients
// that cannot ask a question themselves. The console provides it. Of internal/serve
// it imports nothing.
package approval
