package journal

import (
	"os"

	"golang.org/x/sys/unix"
)

func syncData(file *os.File) error { return file.Sync() }

// clone makes path a reflink of source, if that has size bytes and the file system can.
func clone(source *os.File, path string, size int64) bool {
	if info, err := source.Stat(); err != nil || info.Size() != size || os.Remove(path) != nil {
		return false
	}
	return unix.Fclonefileat(int(source.Fd()), unix.AT_FDCWD, path, unix.CLONE_NOOWNERCOPY) == nil && os.Chmod(path, fileMode) == nil
}
