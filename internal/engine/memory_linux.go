package engine

import "golang.org/x/sys/unix"

// smallPagesUpTo keeps the usual guest from paying for huge pages that it barely uses.
const smallPagesUpTo = 16 << 20

// adviseHugePages spares a guest that grows large most of its page faults.
func adviseHugePages(mapping []byte) {
	if len(mapping) > smallPagesUpTo {
		_ = unix.Madvise(mapping[smallPagesUpTo:], unix.MADV_HUGEPAGE) // it is only advice
	}
}
