// Package jsbuild turns a Node server into a "quickjs" module.
//
// It bundles the server with esbuild, and joins it to the engine and to the
// platform of sdk-guest/js. The engine and the platform's polyfills come from
// npm, pinned by a lock file, and are cached. None of a package's code runs
// here, and a package from npm cannot make the bundler read a file outside it.
//
// The package imports internal/driver/quickjs/jspack, internal/bundled and manifest.
package jsbuild
