// Package jspack is the format of a "quickjs" module: the engine's WebAssembly,
// followed by one custom section that holds a zip archive of the JavaScript.
// So a JavaScript plugin is one file, signed and verified like any other
// module, while all plugins share one compiled engine.
//
// A module is untrusted, and every read from its archive is bounded.
//
// The package imports nothing else of mcprun's.
package jspack
