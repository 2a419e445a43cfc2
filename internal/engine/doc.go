// Package engine runs core WebAssembly modules for the drivers: it shares
// compiled code, makes instances within their limits, and provides WASI and the
// mcprun:v1 functions on top of the gates.
//
// Its subpackages check and meter a module (admit), compile and cache it
// (compile), link the modules of a component (component), and hold what a plugin
// has whatever runs it (sandbox). They import hostfuncs and manifest, and no driver.
package engine
