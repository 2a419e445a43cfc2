// Package output makes tool results, gives a plugin's the form that clients
// accept, and cuts them into pages. It knows nothing of plugins or guards.
//
// # What a client gets
//
// Together with the runtime and the guards, it reads a result that is not MCP's:
//
//   - No content, or a block of an unknown form, becomes its JSON as text, and so
//     does structured content that is no object. It is an error if it has isError,
//     is_error or error.
//   - A JSON-RPC error keeps its message, and its data up to 64 KiB.
//   - An image is typed by its bytes, also as a data: address or in the form of
//     Claude's API. One that is not PNG, JPEG, GIF or WebP becomes an embedded
//     resource, since the models' APIs refuse it.
//   - Structured content that breaks the output schema is repaired as arguments
//     are. Failing that, a read is a tool error with the text, and a write succeeds
//     with the members that fit and the rest in mcprun_notice.
//   - Over 1,000,000 values, or over 8 MiB with paging off, a read is a tool error
//     and a write is a note that it ran. Past 64 MiB, or past 1,000,000 values from
//     a remote server, a write is a tool error too.
//
// # Pages
//
// Text, embedded text and links share the budget, and each block after the first
// counts 32 characters more. Structured content has a budget of its own, since hosts
// show it in place of the text; past that it is sent as text. Under an output schema
// its start stays instead, in half the budget and with arrays' items whole, and
// mcprun_notice has a cursor for all of it. A result's _meta past the budget, or a
// block's past a quarter of it, is replaced by a cursor; a result's small members stay.
package output
