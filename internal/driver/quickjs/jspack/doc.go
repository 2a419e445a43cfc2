// Package jspack is the format of a "quickjs" module: the engine's WebAssembly,
// followed by one custom section that holds a zip archive of the JavaScript.
// So a JavaScript plugin is one file, signed and verified like any other
// module, while all plugins share one compiled engine.
//
// A module is untrusted, and every read from its archive is bounded.
//
// The package imports nothing else of mcprun's.
//
// The engine is quickjs.wasm of the npm package quickjs-wasi, which the builder pins by
// its SHA-256. The section is mcprun.js.v2. It holds the platform (sdk-guest/js),
// head.json, the server and its packages under app/, their licences, and line tables
// for translated files. A module in format v1 holds the server as one bundle, and runs
// with the platform that it was built with.
//
// The engine and the platform come with the package, so neither is trusted. The engine
// gets no folder or variable through WASI and no mcprun:v1 function, only the driver's
// operations, which pass the gates.
package jspack
