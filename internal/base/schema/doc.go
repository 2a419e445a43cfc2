// Package schema repairs and checks values by a plugin's JSON Schema. Neither
// is trusted, so the work is bounded. It imports only packages dialect and term.
package schema
