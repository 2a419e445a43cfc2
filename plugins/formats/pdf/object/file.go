package object

import (
	"bytes"
	"errors"
	"fmt"
	"io"
)

const (
	// maxObjects is the most that Acrobat opens.
	maxObjects = 1 << 23
	// maxObjectSize bounds an object, apart from a stream's data.
	maxObjectSize = 16 << 20
	// maxCached is how many bytes of the file are kept in parsed form, which takes about ten times as many.
	maxCached = 6 << 20
	// A file may cost freeWork bytes of reading, unpacking and interpreting, and
	// maxRatio more for each of its own. Real files stay far below that, and a
	// bomb comes near deflate's 1,000 to 1 or beyond.
	freeWork = 64 << 20
	maxRatio = 200
)

var (
	// ErrPassword is the error for a file that cannot be read without a password.
	ErrPassword = errors.New("it is encrypted and needs a password: save a copy without one")
	errBomb     = errors.New("it looks like a decompression bomb: it unpacks to far more than any real PDF of its size")
)

// A File is an open PDF.
type File struct {
	// Repaired says that the cross-references were wrong, and the objects were found by searching.
	Repaired bool
	// Damaged counts the streams that could be read only in part, or not at all.
	Damaged int

	r       io.ReaderAt
	size    int64
	trailer dict
	places  map[int]place
	crypt   *crypt
	err     error
	work    int64

	objects  map[int]any
	packs    map[int]*pack
	cached   int
	depth    int
	inflater io.ReadCloser
}

// A place is an offset in the file, or the object stream that holds an object.
// The zero place is that of a deleted object.
type place struct {
	offset int64
	pack   int
}

// A pack is an object stream.
type pack struct {
	data    []byte
	offsets map[int]int
}

// Open reads a file's cross-references. Its errors read as "it is ...".
func Open(r io.ReaderAt, size int64) (*File, error) {
	const headerWithin = 1024
	f := &File{r: r, size: size, work: freeWork + maxRatio*size}
	start := bytes.Index(f.read(0, headerWithin), []byte("%PDF-"))
	if start < 0 {
		return nil, f.orElse(errors.New("it is not a PDF"))
	}
	f.r, f.size = io.NewSectionReader(r, int64(start), size-int64(start)), size-int64(start)
	f.forget()
	if f.readCrossReferences() {
		f.unlock()
	}
	if f.err == nil && !f.Root().Key("Pages").IsDict() {
		f.Repair()
	}
	return f, f.err
}

// Err returns what has made the whole file unreadable, if anything has.
func (f *File) Err() error { return f.err }

func (f *File) orElse(err error) error {
	if f.err == nil {
		f.err = err
	}
	return f.err
}

// Spend counts the work of going through n bytes, and reports whether there may be more.
func (f *File) Spend(n int) bool {
	if f.work -= int64(n); f.work < 0 {
		_ = f.orElse(errBomb)
	}
	return f.err == nil
}

// Root returns the document's catalog.
func (f *File) Root() Value { return f.value(f.trailer["Root"]) }

func (f *File) read(offset, length int64) []byte {
	if length = min(length, f.size-offset); offset < 0 || length <= 0 || !f.Spend(int(length)) {
		return nil
	}
	data := make([]byte, length)
	n, err := f.r.ReadAt(data, offset)
	if err != nil && !errors.Is(err, io.EOF) {
		_ = f.orElse(fmt.Errorf("reading it failed: %w", err))
	}
	return data[:n]
}

func (f *File) forget() { f.objects, f.packs, f.cached = map[int]any{}, map[int]*pack{}, 0 }

func (f *File) load(number int) any {
	const maxDepth = 16 // a stream's length may be in an object stream, and so on
	if v, ok := f.objects[number]; ok || f.depth > maxDepth {
		return v
	}
	if f.cached > maxCached {
		f.objects, f.cached = map[int]any{}, 0
	}
	f.objects[number] = nil // in case it depends on itself
	f.depth++
	v, ok := f.fetch(number)
	f.depth--
	if !ok && f.depth == 0 && f.Repair() {
		return f.load(number)
	}
	f.objects[number] = v
	return v
}

// fetch reports false if an object is not where the cross-references say.
func (f *File) fetch(number int) (_ any, ok bool) {
	switch at := f.places[number]; {
	case at.pack != 0:
		p := f.openPack(at.pack)
		offset, ok := p.offsets[number]
		if !ok {
			return nil, false
		}
		l := Lexer{Data: p.data, At: offset}
		v := l.object(l.Next())
		f.cached += l.At - offset
		f.Spend(l.At - offset)
		return v, true
	case at.offset != 0:
		v, id := f.parseAt(at.offset)
		if id.number != number {
			return nil, false
		}
		return v, true
	}
	return nil, true
}

// lexAt calls parse on ever more of the file until it stops short of the end.
func (f *File) lexAt(offset int64, parse func(*Lexer)) {
	const margin = 32 // for the tokens that the parser looks ahead to
	for length := int64(512); ; length *= 4 {
		l := &Lexer{Data: f.read(offset, length)}
		if parse(l); l.At+margin < len(l.Data) || int64(len(l.Data)) < length || length >= maxObjectSize {
			f.cached += l.At
			return
		}
	}
}

// parseAt reads "12 0 obj" and what follows.
func (f *File) parseAt(offset int64) (v any, id ref) {
	f.lexAt(offset, func(l *Lexer) {
		v, id = nil, ref{}
		first, number := l.Next(), l.Number
		if first != Number || l.Next() != Number || l.Next() != Keyword || !bytes.HasPrefix(l.Text, []byte("obj")) {
			return
		}
		l.At -= len(l.Text) - len("obj")
		id = ref{int(min(number, maxObjects)), int(min(l.Number, 1<<16))}
		if f.crypt != nil {
			l.decrypt = func(data []byte) []byte { return f.crypt.decrypt(f.crypt.strings, id, data) }
		}
		v = l.object(l.Next())
		d, ok := v.(dict)
		if !ok || l.Next() != Keyword || !bytes.HasPrefix(l.Text, []byte("stream")) {
			return
		}
		l.At -= len(l.Text) - len("stream")
		for _, end := range []string{"\r\n", "\n", "\r", " \r\n", " \n"} {
			if bytes.HasPrefix(l.Data[l.At:], []byte(end)) {
				l.At += len(end)
				break
			}
		}
		v = &stream{d, id, offset + int64(l.At)}
	})
	return v, id
}

func (f *File) openPack(number int) *pack {
	const maxPacked = 32 << 20
	if p := f.packs[number]; p != nil {
		return p
	}
	v := f.value(ref{number: number})
	p := &pack{data: v.Bytes(), offsets: map[int]int{}}
	l, first := Lexer{Data: p.data}, v.Key("First").Int()
	for i := min(v.Key("N").Int(), 1<<20); i > 0 && l.Next() == Number; i-- {
		number := int(min(l.Number, maxObjects))
		if l.Next() == Number && l.Number >= 0 && first >= 0 && l.Number < float64(len(p.data)-first) {
			p.offsets[number] = first + int(l.Number)
		}
	}
	held := 0
	for _, other := range f.packs {
		held += len(other.data)
	}
	if held > maxPacked || len(f.packs) > 1000 {
		clear(f.packs)
	}
	f.packs[number] = p
	return p
}
