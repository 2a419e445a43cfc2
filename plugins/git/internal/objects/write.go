package objects

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"crypto/rand"
	"crypto/sha1"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"

	"github.com/go-git/go-git/v5/plumbing"
)

var errChanged = errors.New("it changed while it was being read; try again")

// Write adds an object, unless the repository has it.
func (s *Store) Write(kind plumbing.ObjectType, data []byte) (ID, error) {
	id := Hash(kind, data)
	return id, s.writeLoose(id, func(w io.Writer) error {
		_, err := w.Write(header(kind, int64(len(data))))
		if err == nil {
			_, err = w.Write(data)
		}
		return err
	})
}

// HashBlob is Hash for a file that is too large to hold.
func HashBlob(from io.Reader, size int64) (ID, error) { return copyBlob(io.Discard, from, size) }

// WriteBlob adds such a file, whose ID is known.
func (s *Store) WriteBlob(id ID, from io.Reader, size int64) error {
	return s.writeLoose(id, func(w io.Writer) error {
		now, err := copyBlob(w, from, size)
		if err == nil && now != id {
			err = errChanged
		}
		return err
	})
}

func copyBlob(to io.Writer, from io.Reader, size int64) (ID, error) {
	sum, head := sha1.New(), header(plumbing.BlobObject, size)
	n, err := io.Copy(io.MultiWriter(to, sum), io.MultiReader(bytes.NewReader(head), from))
	if err == nil && n != size+int64(len(head)) {
		err = errChanged
	}
	return ID(sum.Sum(nil)), err
}

// writeLoose gives the object its name only once it is whole.
func (s *Store) writeLoose(id ID, fill func(io.Writer) error) error {
	if s.Has(id) {
		return nil
	}
	name := loosePath(s.folders[0], id)
	temporary := path.Dir(name) + "/tmp_obj_" + rand.Text()[:8]
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o444)
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.Mkdir(path.Dir(name), 0o777); err == nil || errors.Is(err, fs.ErrExist) {
			file, err = os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o444)
		}
	}
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(file, 16<<10)
	if s.deflate == nil {
		s.deflate, _ = zlib.NewWriterLevel(nil, zlib.BestSpeed) // git's level for loose objects
	}
	s.deflate.Reset(buffered)
	if err = errors.Join(fill(s.deflate), s.deflate.Close(), buffered.Flush(), file.Close()); err == nil {
		err = os.Rename(temporary, name)
	}
	if delete(s.loose, path.Dir(name)); err != nil {
		if _ = os.Remove(temporary); s.Has(id) { // another program wrote it meanwhile
			return nil
		}
	}
	return err
}
