package hostfuncs

import (
	"os"

	"github.com/tetratelabs/wazero/sys"
	"golang.org/x/sys/unix"
)

func renameExclusive(from int, source string, to int, dest string) error {
	return unix.RenameatxNp(from, source, to, dest, unix.RENAME_EXCL)
}

func setTimes(file *os.File, accessed, modified int64) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	now := sys.NewStat_t(info)
	if accessed == keepTime {
		accessed = now.Atim
	}
	if modified == keepTime {
		modified = now.Mtim
	}
	return unix.Futimes(int(file.Fd()), []unix.Timeval{unix.NsecToTimeval(accessed), unix.NsecToTimeval(modified)})
}
