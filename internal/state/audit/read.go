package audit

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"

	fastjson "github.com/segmentio/encoding/json"
)

// A Reader reads the log from its oldest entry, and goes on from where
// it stopped each time that it is asked, across rotations.
type Reader struct {
	// Damaged and Newer count the lines skipped so far: those that are not
	// entries, and those that a newer mcprun wrote.
	Damaged, Newer int
	// MaxFiles, unless 0, limits each Read to that many of the newest files.
	MaxFiles int
	// Events includes the changes of state, and not only calls.
	Events bool

	audit  *Log
	file   fs.FileInfo // the last one read
	offset int64       // how far
}

// Reader returns a reader at the start of the log.
func (a *Log) Reader() *Reader { return &Reader{audit: a} }

type openFile struct {
	*os.File
	info fs.FileInfo
}

func closeAll(files []openFile) {
	for _, f := range files {
		f.Close()
	}
}

// Read passes each entry that it has not yet seen to visit, oldest first.
func (r *Reader) Read(visit func(*Entry) error) error {
	files, err := r.openUnread()
	defer closeAll(files)
	if err != nil {
		return err
	}
	for _, f := range slices.Backward(files) {
		if r.file == nil || !os.SameFile(r.file, f.info) || f.info.Size() < r.offset {
			r.offset = 0
		}
		r.file = f.info
		if err := r.readFile(f.File, visit); err != nil {
			return err
		}
	}
	return nil
}

// openUnread opens files from the newest back to the last one read. In that
// order a rotation under way can show a file twice, but cannot hide one.
func (r *Reader) openUnread() (files []openFile, err error) {
	for age := range maxFiles {
		f, err := os.Open(r.audit.path(age))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return files, err
		}
		info, err := f.Stat()
		if err != nil {
			f.Close()
			return files, err
		}
		if slices.ContainsFunc(files, func(seen openFile) bool { return os.SameFile(seen.info, info) }) {
			f.Close()
			continue
		}
		files = append(files, openFile{f, info})
		if r.file != nil && os.SameFile(r.file, info) || len(files) == r.MaxFiles {
			break
		}
	}
	return files, nil
}

func (r *Reader) readFile(f *os.File, visit func(*Entry) error) error {
	if _, err := f.Seek(r.offset, io.SeekStart); err != nil {
		return err
	}
	lines := bufio.NewReader(f)
	for {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return nil // a line without its end is still being written
		} else if err != nil {
			return err
		}
		r.offset += int64(len(line))
		if entry := r.parse(line); entry != nil && (entry.Event == "" || r.Events) {
			if err := visit(entry); err != nil {
				return err
			}
		}
	}
}

func (r *Reader) parse(line []byte) *Entry {
	if len(bytes.TrimSpace(line)) == 0 {
		return nil
	}
	var entry Entry
	err := fastjson.Unmarshal(line, &entry)
	switch {
	case entry.Format > Format:
		r.Newer++
		return nil
	case err == nil && entry.Format > 0:
		return &entry
	}
	r.Damaged++
	// A full disk or a power cut leaves half an entry, and the next joins it.
	if start := bytes.LastIndex(line, []byte(`{"format":`)); start > 0 {
		return r.parse(line[start:])
	}
	return nil
}
