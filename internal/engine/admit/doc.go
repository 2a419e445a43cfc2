// Package admit checks and rewrites a WebAssembly module before a compiler
// sees it.
//
// The module that [Admit] returns computes what the original does, and:
//
//   - holds no count that its bytes cannot back, and no table without a maximum;
//   - calls the host's [Tick] after a bounded amount of work and after each
//     imported call, which lets Go preempt it and the host stop it;
//   - reports its call depth there, so that recursion is bounded;
//   - cannot pass WASI the arguments that make the host allocate without bound;
//   - reaches Extism's unsafe functions only through the module [GuardedExtism].
//
// [AdmitPart] does the same for one core module of a component.
//
// Admit does not check the types of operands: the compiler does. It does check
// every index, so a module cannot name what the pass adds.
//
// The package imports only the standard library.
package admit
