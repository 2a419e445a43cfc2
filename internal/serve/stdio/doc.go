// Package stdio is the server's end of MCP's stdio transport: one JSON-RPC
// message per line.
//
// It stands in for the SDK's own transport, which ends the session at the
// first bad line, drops replies once its input closes, and answers calls that
// were cancelled. Here a bad line costs one error reply and nothing else.
//
// The package imports only intake.
package stdio
