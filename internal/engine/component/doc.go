// Package component runs WebAssembly components, synchronously, on wazero.
//
// [Parse] decodes and validates one without compiling it. A [Module] compiles
// its core modules, each admitted and metered as any other, and makes an
// [Instance], whose imports are a [Host]'s functions. Both sides exchange
// [Value]s through the canonical ABI.
//
// The package knows nothing of WASI or MCP. It imports the engine and what is below it.
package component
