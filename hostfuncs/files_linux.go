package hostfuncs

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

func renameExclusive(from int, source string, to int, dest string) error {
	return unix.Renameat2(from, source, to, dest, unix.RENAME_NOREPLACE)
}

// setTimes is futimens, for which x/sys has no wrapper that keeps nanoseconds.
func setTimes(file *os.File, accessed, modified int64) error {
	var times [2]unix.Timespec
	for i, nanos := range []int64{accessed, modified} {
		if times[i] = unix.NsecToTimespec(nanos); nanos == keepTime {
			times[i] = unix.Timespec{Nsec: unix.UTIME_OMIT}
		}
	}
	if _, _, errno := unix.Syscall6(unix.SYS_UTIMENSAT, file.Fd(), 0, uintptr(unsafe.Pointer(&times)), 0, 0, 0); errno != 0 {
		return errno
	}
	return nil
}
