package journal

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/mcprun/mcprun/internal/base/atomicfile"
)

const openCarefully = 0

func ownerOf(fs.FileInfo) (uid, gid int) { return 0, 0 }

// between goes by names, since nobody can move a folder here while it is open.
func between(from *os.Root, source string, to *os.Root, dest string, link bool) error {
	source, dest = filepath.Join(from.Name(), source), filepath.Join(to.Name(), dest)
	if link {
		return os.Link(source, dest)
	}
	return atomicfile.Rename(source, dest)
}

func syncData(file *os.File) error { return file.Sync() }

func clone(*os.File, string, int64) bool { return false }
