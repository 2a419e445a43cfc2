//go:build !unix

package engine

// Without mappings, a guest's memory is on the Go heap.

func reserveAddresses(uint64) []byte { return nil }

func commit([]byte) bool { return false }

func unmap([]byte) {}
