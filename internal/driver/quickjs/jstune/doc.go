// Package jstune makes the pinned build of QuickJS faster before it is compiled.
//
// That build is optimized for size, so its interpreter calls a function to look up
// a property or to drop a reference, and wazero inlines nothing. It also asks after
// each bytecode whether it is being traced. Without those calls and that question,
// scripts take about a third less time.
//
// The tuned engine leaves the same bytes in memory outside its C stack, so an image
// of one runs on the other. It is admitted and metered like any module.
//
// The package imports only the standard library.
package jstune
