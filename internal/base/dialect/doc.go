// Package dialect translates JSON Schemas. Servers write them in many dialects,
// and each host refuses a different part of the standard.
//
// Standard reads any of those dialects as draft 2020-12, which calls are checked
// against. Portable makes of that a looser schema that every host accepts, and
// maps calls back. Canonical spells a schema so that equal ones compare equal.
//
// A schema is untrusted, so depth and output are bounded. The package imports
// nothing of mcprun.
package dialect
