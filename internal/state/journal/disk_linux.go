package journal

import (
	"os"

	"golang.org/x/sys/unix"
)

func syncData(file *os.File) error { return unix.Fdatasync(int(file.Fd())) }

// clone makes path a reflink of source, if that has size bytes and the file system can.
func clone(source *os.File, path string, size int64) bool {
	file, err := os.OpenFile(path, os.O_WRONLY, fileMode)
	if err != nil {
		return false
	}
	defer file.Close()
	info, err := source.Stat()
	return err == nil && info.Size() == size && unix.IoctlFileClone(int(file.Fd()), int(source.Fd())) == nil
}
