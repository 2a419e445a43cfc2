package objects

import (
	"errors"
	"io"
	"os"
)

const (
	// pageSize holds a few dozen commits or deltas, which tend to be read together.
	pageSize = 16 << 10
	maxPages = 1024
	// maxOpen leaves most of an instance's 128 descriptors free, however many packs there are.
	maxOpen = 24
)

// pages reads parts of large files, since WASI cannot map them into memory.
type pages struct {
	open map[*pagedFile]*os.File
	held map[pageKey][]byte
}

type pagedFile struct {
	pages *pages
	name  string
}

type pageKey struct {
	file   *pagedFile
	number int64
}

func (p *pages) close() {
	for _, file := range p.open {
		_ = file.Close()
	}
	p.open = nil
}

// from returns the bytes from offset to the end of its page. There is at least one.
func (f *pagedFile) from(offset int64) ([]byte, error) {
	p, key := f.pages, pageKey{f, offset / pageSize}
	page, ok := p.held[key]
	if !ok && offset >= 0 {
		file, err := f.open()
		if err != nil {
			return nil, err
		}
		page = make([]byte, pageSize)
		n, err := file.ReadAt(page, key.number*pageSize)
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		if p.held == nil || len(p.held) == maxPages {
			p.held = map[pageKey][]byte{}
		}
		page = page[:n]
		p.held[key] = page
	}
	if offset < 0 || int(offset%pageSize) >= len(page) {
		return nil, errDamaged
	}
	return page[offset%pageSize:], nil
}

func (f *pagedFile) open() (*os.File, error) {
	p := f.pages
	if file := p.open[f]; file != nil {
		return file, nil
	}
	if p.open == nil || len(p.open) == maxOpen {
		p.close()
		p.open = map[*pagedFile]*os.File{}
	}
	file, err := os.Open(f.name)
	if err == nil {
		p.open[f] = file
	}
	return file, err
}

// bytesAt returns n bytes, which must not be changed.
func (f *pagedFile) bytesAt(offset int64, n int) ([]byte, error) {
	data, err := f.from(offset)
	if err == nil && len(data) < n {
		data = make([]byte, n)
		_, err = io.ReadFull(&cursor{file: f, next: offset}, data)
	}
	if err != nil {
		return nil, err
	}
	return data[:n], nil
}

// A cursor reads on from a place in a file.
type cursor struct {
	file *pagedFile
	rest []byte
	next int64 // the offset of what follows rest
}

func (c *cursor) fill() (err error) {
	if len(c.rest) == 0 {
		c.rest, err = c.file.from(c.next)
		c.next += int64(len(c.rest))
	}
	return err
}

func (c *cursor) Read(buf []byte) (int, error) {
	err := c.fill()
	n := copy(buf, c.rest)
	c.rest = c.rest[n:]
	return n, err
}

func (c *cursor) ReadByte() (byte, error) {
	if len(c.rest) == 0 {
		if err := c.fill(); err != nil {
			return 0, err
		}
	}
	b := c.rest[0]
	c.rest = c.rest[1:]
	return b, nil
}
