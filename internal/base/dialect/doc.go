// Package dialect translates JSON Schemas. Servers write them in many dialects,
// and each host refuses a different part of the standard.
//
// Standard reads any of those dialects as draft 2020-12, which calls are checked
// against. Portable makes of that a looser schema that every host accepts, and
// maps calls back. Canonical spells a schema so that equal ones compare equal.
//
// A schema is untrusted, so depth and output are bounded. The package imports
// nothing of mcprun.
//
// # What hosts are given
//
// Draft 4, OpenAPI and slips such as "type": "int" or "required": true become their
// meaning in 2020-12. An enum with no choice of the stated type becomes the choices
// of an array's items, or else loses the type. Calls are checked by that reading too.
// For the listing alone:
//
//   - $ref and allOf are written out. One that refers to itself, or would pass
//     about 30 KB, ends in a bare type.
//   - A union at the top becomes one object with the properties of all, and a
//     description of the sets that go together. Further down it becomes anyOf.
//   - Every array gets items, and const becomes an enum of one.
//   - An enum that is not all text, exclusive bounds, multipleOf, uniqueItems,
//     examples, any format but date-time, and a pattern with lookaheads or the like
//     become a sentence in the description. Other keywords are dropped.
//   - A name with more than A-Za-z0-9_.- or 64 characters is replaced, as "sailed<"
//     is by "sailed_lt". One that is too long or not ASCII is also in the description.
//
// An output schema is listed only if its root is an object, its references are its
// own and its patterns are plain: the TypeScript clients refuse a whole list otherwise.
package dialect
