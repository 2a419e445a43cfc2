// Package databases starts real database servers on loopback, for tests and
// benchmarks. Each lasts until its T's cleanup. Outside Unix, the T is skipped.
package databases
