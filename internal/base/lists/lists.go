// Package lists treats slices as sets that keep their order. No function changes
// its arguments, and an empty result is nil.
package lists

import (
	"maps"
	"slices"
)

// Union returns each value of a and b once.
func Union[T comparable](a, b []T) []T {
	seen := map[T]bool{}
	return Filter(slices.Concat(a, b), func(v T) bool {
		first := !seen[v]
		seen[v] = true
		return first
	})
}

// Minus returns the values of a that b lacks.
func Minus[T comparable](a, b []T) []T {
	gone := make(map[T]bool, len(b))
	for _, v := range b {
		gone[v] = true
	}
	return Filter(a, func(v T) bool { return !gone[v] })
}

// Filter returns the values that keep accepts.
func Filter[T any](values []T, keep func(T) bool) (kept []T) {
	for _, v := range values {
		if keep(v) {
			kept = append(kept, v)
		}
	}
	return kept
}

// Keys returns m's keys, sorted.
func Keys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
