// Package jsbuild turns a Node server into a "quickjs" module.
//
// It traces what the server's code names, translates TypeScript with esbuild, lays
// the packages out as one tree, and joins that to the engine and to the platform
// of sdk-guest/js. The engine and the platform's polyfills come from npm, pinned by
// a lock file, and are cached. None of a package's code runs here, and a package
// from npm cannot make the builder read a file outside it.
//
// The package imports jsload and jspack of internal/driver/quickjs, internal/bundled,
// internal/state/credential and manifest.
package jsbuild
