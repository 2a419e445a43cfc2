// Package schema checks values against a plugin's JSON Schema. Neither is
// trusted, so the work is bounded. It imports nothing of mcprun.
package schema
