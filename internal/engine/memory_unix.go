//go:build unix

package engine

import "golang.org/x/sys/unix"

// reserveAddresses returns size bytes that cannot be used until they are
// committed, or nil.
func reserveAddresses(size uint64) []byte {
	mapping, _ := unix.Mmap(-1, 0, int(size), unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON)
	adviseHugePages(mapping)
	return mapping
}

func commit(pages []byte) bool {
	return len(pages) == 0 || unix.Mprotect(pages, unix.PROT_READ|unix.PROT_WRITE) == nil
}

func unmap(mapping []byte) {
	_ = unix.Munmap(mapping) // it fails only for what is not a mapping
}
